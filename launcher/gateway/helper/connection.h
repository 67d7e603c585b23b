/*
 * One client of the sandbox and one server, for as long as both stay. Each request waits for the
 * answer to the one before, so that a refusal can take its place in the order.
 */
#pragma once

#include "launcher/gateway/helper/request.h"
#include "launcher/gateway/helper/stream.h"
#include "launcher/gateway/helper/tls.h"

enum {
	CONNECTION_CHUNK = 64 * 1024
};

/* What all connections share. */
struct gateway_state {
	struct event_base *loop;
	struct credentials credentials;
	struct tls tls;
	/* Tells the network helper. */
	void (*report)(struct gateway_state *state, const struct handover *message);
	char chunk[CONNECTION_CHUNK]; /* holds nothing between two events */
};

/* Takes over both sockets, and in the end reports HANDOVER_END. */
void connection_start(struct gateway_state *state, const struct handover *start, int client,
		      int server);
