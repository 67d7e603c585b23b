/* Holds the values that look like a mistake (policy/mistake.h) against what is on the disk. */
#pragma once

#include "launcher/mount/sources.h"

/* Whether a rule that names nothing is refused for its `mistake`, which may be NULL. */
bool mistaken_is_likely(const struct mistake *mistake, const char *top);
/* Does that for the paths that are never opened, and need not exist. */
int mistaken_check_paths(const struct sources *sources, const struct policy *policy,
			 struct error *error);
