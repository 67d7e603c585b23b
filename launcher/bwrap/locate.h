/* Finds bubblewrap. */
#pragma once

#include "launcher/mount/sources.h"

/* The first on PATH that no sandbox could write. `sources` may be NULL. The caller frees it. */
char *locate_bwrap(const struct sources *sources, struct error *error);
/* Whether that program's help names the option. Distributions backport, so versions don't tell. */
bool locate_has_option(const char *program, const char *option);
