/* Removal of a tree that may be hostile. */
#pragma once

#include "base/error.h"

/*
 * Removes `name` in `parent`, whatever its type, depth and modes. It follows no link and stops at
 * a mount point. A name that is not there is no fault.
 */
int tree_remove(int parent, const char *name, struct error *error);
