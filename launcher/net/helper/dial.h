/*
 * Connects an accepted client to its destination: resolves the name, checks the addresses, and
 * connects directly or through the proxy.
 */
#pragma once

#include "launcher/net/helper/handovers.h"
#include "launcher/net/helper/lookups.h"
#include "launcher/net/helper/proxy.h"
#include "launcher/net/helper/relay.h"

/* What every new connection needs. All of it is borrowed. */
struct dialer {
	struct event_base *loop;
	struct connections *connections;
	struct relays *relays;
	struct handovers *handovers;
	struct lookups *lookups;
	const struct proxy *proxy;
	struct deny_log *deny_log;
	int inside; /* the channel for inside_socket() */
};

struct destination {
	char host[NAME_SIZE];
	uint16_t port;
	bool private; /* may be at a private address */
	bool inside;  /* the sandbox's localhost, for a client on the host */
};

/* Takes over `client`, and in the end either relays it or resets it. */
void dial_start(const struct dialer *dialer, int client, const struct destination *to);
