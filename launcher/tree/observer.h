/* How a caller follows long work on a tree, and stops it. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "base/error.h"

struct progress {
	const char *activity; /* such as "copying" */
	uint64_t entries;     /* found so far */
	uint64_t bytes;       /* in those */
	uint64_t bytes_done;
};

/* To be made the first member of a larger structure. */
struct observer {
	/* Called many times a second, on the caller's thread. False ends the work with a fault. */
	bool (*carry_on)(struct observer *observer, const struct progress *progress);
	/* If not NULL, called before and after work that is one part of a longer job. */
	void (*begin)(struct observer *observer);
	void (*end)(struct observer *observer);
};

/* Tells the observer, if there is one, and fails if that says to stop. */
static inline int observer_report(struct observer *observer, struct progress progress,
				  struct error *error)
{
	if (observer && !observer->carry_on(observer, &progress))
		return error_set(error, ERROR_IO, "interrupted");
	return 0;
}
