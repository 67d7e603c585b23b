/* Settles [system] once all layers are merged. */
#pragma once

#include "policy/policy.h"

/* Whether the clean path is in /usr, /etc or their like, which an image takes the place of. */
bool system_holds(const char *path);
/* With a root, drops what the built-in profiles take from the host's system. */
void system_finish(struct policy *policy, struct error *error);
