/* Carries bytes both ways between two connected sockets, and passes on half-closes and resets. */
#pragma once

#include "launcher/net/helper/connections.h"
#include "launcher/net/helper/loop.h"

enum {
	RELAY_CHUNK = 128 * 1024
};

/* What all relays share. The pointers are borrowed. */
struct relays {
	struct event_base *loop;
	struct connections *connections;
	char chunk[RELAY_CHUNK]; /* holds nothing between two events, so one serves all */
};

/* Takes over both sockets, and calls connections_release() when the connection has ended. */
void relay_start(struct relays *relays, int inside, int outside, const struct unsent *dialled);
/* Closes a socket so that its peer sees an error, not an orderly end. */
void relay_reset(int fd);
