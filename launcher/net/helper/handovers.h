/*
 * Gives the gateway both sockets of each connection to a credential's host, once that is dialled
 * like any other. So the gateway needs no way to a network of its own.
 */
#pragma once

#include <event2/event.h>

#include "launcher/net/helper/connections.h"

/* The pointers are borrowed. */
struct handovers {
	int channel; /* -1 once the gateway is gone */
	struct grants hosts;
	struct connections *connections;
	struct deny_log *deny_log;
	struct event *readable;
	struct event *writable;
	uint64_t started;                 /* how many, ever */
	VEC(struct open_handover *) open; /* the oldest first */
};

/* Does nothing without a host. */
void handovers_serve(struct handovers *handovers, struct event_base *loop);
bool handovers_want(const struct handovers *handovers, const struct unsent *dialled);
/* Takes over both sockets, and calls connections_release() when the connection has ended. */
void handovers_start(struct handovers *handovers, int client, int server,
		     const struct unsent *dialled);
