/* The watched paths that came to exist. With no placeholder allowed, they can't be prevented. */
#pragma once

#include "launcher/mount/sources.h"

/* Empty when zeroed. */
struct appeared {
	struct strings paths;
	struct strings notices; /* a sentence on each */
};

/* Renames each one that must not exist. */
int appeared_block(struct appeared *appeared, const struct sources *sources, struct error *error);
/* Takes note of the others. */
void appeared_notice(struct appeared *appeared, const struct sources *sources);
void appeared_cleanup(struct appeared *appeared);
