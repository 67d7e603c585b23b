/* Lets the names by which the user knows the home and the current directory work inside too. */
#pragma once

#include "launcher/mount/sources.h"

/* Adds each symlink on the way of $HOME and $PWD that the sandbox would lack. */
void alias_pin(struct sources *sources, const struct policy *policy);
