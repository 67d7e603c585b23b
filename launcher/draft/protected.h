/* The paths of the workspace that a draft's runs hid or kept read-only. A commit may change them.
 */
#pragma once

#include "launcher/draft/store.h"

/* From the top of the workspace. Empty when zeroed. */
struct protected_paths {
	struct strings hidden;
	struct strings read_only;
};

/* Adds those of a run to those of earlier ones. */
int protected_add(const struct draft *draft, const struct protected_paths *paths,
		  struct error *error);
/* Returns 1, or 0 if no run has recorded any. Each list is sorted by byte. */
int protected_load(const struct draft *draft, struct protected_paths *paths, struct error *error);
/* Whether the path is at or below one of those that were loaded. */
bool protected_covers(const struct protected_paths *paths, const char *path);
void protected_paths_cleanup(struct protected_paths *paths);
