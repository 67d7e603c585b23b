/* What can be said of [workspace] only once the last layer has had its say in where it is. */
#pragma once

#include "policy/policy.h"

/* Gives it a target, makes its lists relative to it, and settles a mount on the same target. */
void workspace_finish(struct policy *policy, struct error *error);
