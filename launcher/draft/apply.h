/*
 * Writes a draft's changes to the workspace as a compare-and-swap. All new versions are staged
 * under temporary names and synced. Then each is exchanged with the old version, which is checked
 * once more.
 */
#pragma once

#include "launcher/draft/changes.h"

/*
 * Call preflight_check() first. Removes the draft, unless it holds commits or changes that were not
 * selected. After -1 the workspace is as before, or a fault says what is left. `notices` says what
 * could not be tidied up.
 */
int apply_changes(struct draft *draft, struct changes *changes, struct strings *notices,
		  struct error *error);
