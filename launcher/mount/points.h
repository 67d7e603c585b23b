/*
 * Mount points that must be made in a writable tree of the host, and removed again. Each has a
 * record in the state directory, locked by every run that uses it: removing a mount point would
 * undo the mount in the other sandboxes, so the last one out removes it, or the next one in.
 */
#pragma once

#include "launcher/mount/plan.h"

/* Empty when zeroed. */
struct points {
	VEC(int) records;
};

int points_make(struct points *points, const struct plan *plan, struct error *error);
/* Lets go of them, and sweeps. */
void points_cleanup(struct points *points);
/* Removes those that no run holds, if they are still empty. Makes nothing. */
void points_sweep(void);
