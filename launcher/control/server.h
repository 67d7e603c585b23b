/* The owner's end of the control socket. It never waits for a client. */
#pragma once

#include "base/loop.h"
#include "launcher/control/peer.h"
#include "launcher/control/wire.h"

enum connection_stage {
	CONNECTION_CHECKED,
	CONNECTION_GREETED,
	CONNECTION_PROVEN,
};

struct connection {
	int socket;
	struct peer peer;
	enum connection_stage stage;
	/* The first request that was granted, without its descriptors, and when. Else DONE. */
	struct control_packet granted;
	uint64_t granted_at;
};

struct control_server {
	/* Takes a request of a proven client. Returns 1 to send `answer`, or 0 to send nothing yet.
	 */
	int (*handle)(struct control_server *server, const struct connection *connection,
		      const struct control_packet *request, struct control_packet *answer,
		      struct error *error);
	int listener;
	int events; /* an epoll, from the first connection on */
	uint64_t paused_until;
	VEC(struct connection *) connections; /* oldest first */
	struct loop_source listener_source;
	struct loop_source events_source;
};

#define CONTROL_SERVER_NONE                  \
	{                                    \
		.listener = -1, .events = -1 \
	}

/* Claims the name, or fails with `sandbox-exists`. Clients wait until the server has joined a loop.
 */
int control_server_open(struct control_server *server, const char *name, struct error *error);
void control_server_join(struct control_server *server, struct loop *loop);
/* Sends `packet` to each client that was granted a request of that type. Returns how many got it.
 */
size_t control_server_tell(const struct control_server *server, enum control_type granted,
			   const struct control_packet *packet);
/* Frees the name, and drops every client. */
void control_server_cleanup(struct control_server *server);
