/* Merges a file three ways where the workspace has changed it too. Git does the merging. */
#pragma once

#include "launcher/draft/changes.h"

/*
 * For changes whose conflicts are known. One that merges gets the result as its `after`, and has no
 * conflict left. Where the edits overlap, the result has git's markers.
 */
int merge_changes(const struct draft *draft, struct changes *changes, struct error *error);
/* Whether merge_changes() would try this one. */
bool merge_could_help(const struct change *change);
