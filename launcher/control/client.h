/* A connection to the owner of a named sandbox. Its waits end at a fatal signal. */
#pragma once

#include "base/clock.h"
#include "launcher/control/peer.h"
#include "launcher/control/wire.h"

/* Longer than an owner allows its sandbox's set-up, during which it does not answer. */
#define CONTROL_PATIENCE (35 * SECOND)

struct control_client {
	const char *name; /* borrowed */
	int socket;
	struct peer owner;
	uint64_t echo;
	bool is_other_release;
};

#define CONTROL_CLIENT_NONE ((struct control_client){ .socket = -1, .owner = PEER_NONE })

/* Finds the owner and checks it, but says nothing yet. `sandbox-unknown` if there is none. */
int control_client_connect(struct control_client *client, const char *name, struct error *error);
/* Exchanges hellos. A suspended owner is refused at once. */
int control_client_greet(struct control_client *client, uint64_t deadline, struct error *error);
int control_client_send(const struct control_client *client, struct control_packet *request,
			struct error *error);
/* A FAULT becomes a fault of `error`. */
int control_client_receive(const struct control_client *client, uint64_t deadline,
			   struct control_packet *answer, struct error *error);
/* Sends a request, and receives its answer. */
int control_client_ask(const struct control_client *client, struct control_packet *request,
		       uint64_t deadline, struct control_packet *answer, struct error *error);
/* Connects, greets and asks, with CONTROL_PATIENCE. */
int control_client_call(struct control_client *client, const char *name,
			struct control_packet *request, struct control_packet *answer,
			struct error *error);
void control_client_cleanup(struct control_client *client);
