/*
 * A child that looks names up with the C library, so that they mean what they do to the host's own
 * programs. That takes files and modules, which the process that relays must not have. It hears
 * only names that a rule allows, and the proxy's.
 */
#pragma once

#include "launcher/net/rules.h"

enum {
	RESOLVER_MAX_ADDRESSES = 64
};

/* A question is the bytes of a name, in one packet. Answers come in any order. */
struct resolver_answer {
	char host[NAME_SIZE];
	int result; /* of getaddrinfo() */
	size_t count;
	union address addresses[RESOLVER_MAX_ADDRESSES];
};

/* Is that child, until `channel` closes. */
_Noreturn void resolver_main(int channel);
