/* Mirrored sources, which are most of a sandbox's, made as cheap as they can be. */
#pragma once

#include "launcher/mount/sources.h"

/* Turns one into a link or a copy where that will do, as both cost no mount; else into "ro". */
void mirror_settle(const struct sources *sources, struct source *source);
/* In the directories of /etc that a profile mirrors, hides what not every user may read. */
int mirror_hide_private(struct sources *sources, struct error *error);
