/* The user's instructions, skills and commands for an agent, without its sign-in and settings. */
#pragma once

#include "launcher/mount/sources.h"

/* Adds read-only mounts for [home] instructions, and a warning for each link that is left out. */
void instructions_pin(struct sources *sources, const struct policy *policy);
