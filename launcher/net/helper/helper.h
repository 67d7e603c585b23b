/*
 * pinwrap-net: the sandbox's only way to a network. It stays in the host's network namespace, and
 * gets its sockets in the sandbox's from a child (inside.h), and addresses from another
 * (resolver.h). This is what its parts share.
 */
#pragma once

#include <event2/event.h>
#include <sys/queue.h>

#include "base/buffer.h"
#include "launcher/net/helper/lookups.h"
#include "launcher/net/helper/notes.h"
#include "launcher/net/helper/proxy.h"
#include "launcher/net/rules.h"

enum {
	MAX_CONNECTIONS = 4096,
	MAX_LISTENERS = 4096,
	/* Allowed names that wildcards may add. */
	MAX_NAMES = 1024,
	/* Name number N is at POOL_START + N: 127.77.0.1 and up. */
	POOL_START = 0x7f4d0001,
	RELAY_CHUNK = 128 * 1024,
};

/* A connection on which the sandbox's bytes may still wait. */
struct unsent {
	LIST_ENTRY(unsent) link;
	const char *host;
	uint16_t port;
	bool connected;
};

struct helper {
	struct event_base *loop;
	struct lookups lookups;
	struct grants grants;
	bool allowlist;
	struct proxy proxy;
	struct notes notes;
	int inside; /* to the child in the sandbox */
	struct strings names;
	size_t name_room;       /* how many more names there may be */
	size_t listener_room;   /* likewise */
	size_t connection_room; /* likewise */
	LIST_HEAD(, unsent) unsent;
	bool finishing;
	char chunk[RELAY_CHUNK]; /* all relays take turns at it */
};

/* Calls `callback` whenever `what` happens on `fd`, once the event was added. */
static inline struct event *helper_event(struct helper *helper, int fd, short what,
					 event_callback_fn callback, void *context)
{
	struct event *event = event_new(helper->loop, fd, what, callback, context);

	if (!event)
		memory_exhausted();
	return event;
}
