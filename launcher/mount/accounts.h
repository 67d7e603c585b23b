/* Who the command is inside: its name, its home, and the files that say so. */
#pragma once

#include "launcher/mount/sources.h"

/* Sets sources->home. The image, if any, is pinned already. */
void accounts_choose(struct sources *sources, const struct policy *policy);
/* Sets sources->user. Adds /etc/passwd and /etc/group, unless the image's own will do. */
int accounts_pin(struct sources *sources, const struct policy *policy, struct error *error);
