/* [workspace] replace: a copy of one file is mounted at a path whose real file is hidden. */
#pragma once

#include "launcher/mount/sources.h"

/* Call it before patterns are matched, so that a hidden file is found to be one, wherever it is. */
int replace_pin(struct sources *sources, const struct rules *replacements, struct error *error);
