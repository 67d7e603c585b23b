/* Settles [system] once all layers are merged. */
#pragma once

#include "policy/policy.h"

/* With a root, drops what the built-in profiles take from the host's system. */
void system_finish(struct policy *policy, struct error *error);
