/* Lists the entries that a copy skips, for copies that must not fail on one bad entry. */
#pragma once

#include <stdint.h>

#include "launcher/tree/walk.h"

struct omission {
	char *path;
	const char *reason;
};

/* Empty when zeroed. */
struct omissions {
	VEC(struct omission) list;
};

/* `reason` must outlive the list. */
void omissions_add(struct omissions *omissions, const char *path, const char *reason);
/* Adds the walk's entry unless it is a readable directory, or such a file of at most `room`. */
bool omissions_consider(struct omissions *omissions, const struct walk *walk, uint64_t room);
/* Sorts by path, and keeps each path once. */
void omissions_sort(struct omissions *omissions);
void omissions_cleanup(struct omissions *omissions);
