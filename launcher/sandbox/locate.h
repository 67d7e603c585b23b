/* Finds bubblewrap. */
#pragma once

#include "launcher/mount/sources.h"

/* The first on PATH that no sandbox could have written. `sources` may be NULL. The caller frees it.
 */
char *locate_bwrap(const struct sources *sources, struct error *error);
