/* Finds bubblewrap. */
#pragma once

#include "launcher/mount/sources.h"

/* The first on PATH that no sandbox could write. `sources` may be NULL. The caller frees it. */
char *locate_bwrap(const struct sources *sources, struct error *error);
/* Whether it lies in /usr, and belongs to root. */
bool locate_is_system(const char *path);
/* Whether that program's help names the option. Distributions backport, so versions don't tell. */
bool locate_has_option(const char *program, const char *option);
