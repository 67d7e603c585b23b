/* Puts one attachment at its target, in the caller's mount namespace. No symlink is followed. */
#pragma once

#include "launcher/mount/attachment.h"

/* `prepared` is what detached_make() gave, or -1. A failure is -1, with errno. */
int place_attachment(const struct attachment *attachment, int prepared);
