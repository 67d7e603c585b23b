/* Puts one attachment at its target, in the caller's mount namespace. No symlink is followed. */
#pragma once

#include "launcher/mount/attachment.h"

/* The directory in which the last entry was made, as the next one mostly goes there too. */
struct place_parent {
	int top;
	char *path; /* NULL if there is none */
	int fd;
};

/* `prepared` is what detached_make() gave, or -1. A failure is -1, with errno. */
int place_attachment(const struct attachment *attachment, int prepared, struct place_parent *last);
