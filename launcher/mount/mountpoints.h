/*
 * Mount points that must be made in a writable tree of the host, and removed again. Each has a
 * record in the state directory, locked by every run that uses it: removing a mount point would
 * undo the mount in the other sandboxes, so the last one out removes it, or the next one in.
 */
#pragma once

#include "launcher/mount/plan.h"

/* Empty when zeroed. */
struct mountpoints {
	VEC(int) records;
};

/* A directory of `writable` is its own mount point: once it is made, its source holds it. */
int mountpoints_make(struct mountpoints *mountpoints, const struct plan *plan, struct error *error);
/* Lets go of them, and sweeps. */
void mountpoints_cleanup(struct mountpoints *mountpoints);
/* Removes those that no run holds, if they are still empty. Makes nothing. */
void mountpoints_sweep(void);
