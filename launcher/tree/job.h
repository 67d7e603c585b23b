/* What a scan is asked to do, and how its caller follows it. */
#pragma once

#include "launcher/tree/criteria.h"

struct progress {
	const char *activity; /* such as "copying" */
	uint64_t entries;     /* found so far */
	uint64_t bytes;       /* in those */
	uint64_t bytes_done;
};

/* To be made the first member of a larger structure. */
struct watch {
	/* Called many times a second, on the caller's thread. False ends the work with a fault. */
	bool (*carry_on)(struct watch *watch, const struct progress *progress);
};

struct job {
	struct place source;
	const struct criteria *criteria;
	const struct place *copy; /* where to make one, or NULL; it must not exist */
	bool writable;            /* the copy has modes 0600 and 0700, not 0400 and 0500 */
	bool will_sync;           /* so the disk may as well start early */
	struct watch *watch;      /* or NULL */
};

/* Tells the watch, if there is one, and fails if that says to stop. */
static inline int watch_report(struct watch *watch, struct progress progress, struct error *error)
{
	if (watch && !watch->carry_on(watch, &progress))
		return error_set(error, ERROR_IO, "interrupted");
	return 0;
}
