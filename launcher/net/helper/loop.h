/* Events on the helper's one loop. */
#pragma once

#include <event2/event.h>

#include "base/memory.h"

/* Calls `callback` whenever `what` happens on `fd`, once the event was added. */
static inline struct event *loop_event(struct event_base *loop, int fd, short what,
				       event_callback_fn callback, void *context)
{
	struct event *event = event_new(loop, fd, what, callback, context);

	if (!event)
		memory_exhausted();
	return event;
}
