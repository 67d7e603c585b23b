/* An event loop. Its sources are embedded in the objects that they serve. */
#pragma once

#include <poll.h>
#include <stdbool.h>

#include "base/clock.h"
#include "base/error.h"

/* A source is dispatched when `fd` has one of `events`, or `deadline` has passed. */
struct loop_wait {
	int fd; /* or -1 */
	short events;
	uint64_t deadline; /* or NEVER */
};

struct loop_source {
	/* Asked before each step. */
	struct loop_wait (*prepare)(struct loop_source *source);
	/* `events` is 0 if only the deadline has passed. */
	int (*dispatch)(struct loop_source *source, short events, struct error *error);
};

/* Borrows its sources. Empty when zeroed. */
struct loop {
	VEC(struct loop_source *) sources;
};

static inline struct loop_wait loop_readable(int fd)
{
	return (struct loop_wait){ fd, POLLIN, NEVER };
}

void loop_add(struct loop *loop, struct loop_source *source);
void loop_remove(struct loop *loop, const struct loop_source *source);
/*
 * Waits until a source is due, or until `deadline`. Then dispatches those that are due, in the
 * order in which they were added, and stops at the first that fails. A dispatch must not add or
 * remove.
 */
int loop_step(struct loop *loop, uint64_t deadline, struct error *error);
void loop_cleanup(struct loop *loop);

/* As poll(), but until a moment, and never EINTR. */
int loop_poll(struct pollfd *waits, size_t count, uint64_t deadline);
