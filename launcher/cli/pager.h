/* Shows a patch on a terminal. */
#pragma once

#include "base/error.h"

/*
 * Reads the file `patch` from its start, colours it, makes its control characters visible, and
 * hands it to the user's pager, which is looked for on `path`.
 */
int pager_show(int patch, const char *path, struct error *error);
