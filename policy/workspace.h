/* Completes [workspace] after the last layer, since any layer may change its path. */
#pragma once

#include "policy/policy.h"

/* Sets its target, makes its lists relative to it, and resolves a mount on the same target. */
void workspace_finish(struct policy *policy, struct error *error);
