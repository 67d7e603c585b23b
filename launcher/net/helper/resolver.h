/*
 * A child process that resolves names with getaddrinfo(), as the host's own programs do. That needs
 * access to files and modules, which the relaying process must not have. It is sent only names that
 * a rule allows, and the proxy's.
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

/* The child's main function; it exits when `channel` closes. */
_Noreturn void resolver_main(int channel);
