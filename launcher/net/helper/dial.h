/* Finds the other end for an accepted connection: resolves, checks, connects, asks the proxy. */
#pragma once

#include "launcher/net/helper/helper.h"

struct destination {
	const char *host; /* lasts as long as the helper */
	uint16_t port;
	bool private; /* may be at a private address */
	bool inside;  /* the sandbox's localhost, for a client on the host */
};

/* Takes over `client`, and in the end either relays it or resets it. */
void dial_start(struct helper *helper, int client, const struct destination *to);
/* Goes on with a connection that waited for addresses: the callback for lookups_receive(). */
void dial_resolved(struct dial *dial, const struct resolver_answer *answer);
