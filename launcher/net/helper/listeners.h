/* The listening sockets. Each has one fixed destination, whatever a client sends. */
#pragma once

#include "launcher/net/helper/dial.h"
#include "launcher/net/helper/hosts.h"

/* The pointers and the channel are borrowed. */
struct listeners {
	struct event_base *loop;
	const struct grants *grants;
	const struct dialer *dialer;
	struct hosts *hosts;
	int inside;             /* the channel for inside_socket() */
	size_t available;       /* how many more sockets there may be */
	size_t names_available; /* how many more names; listeners_open() sets it */
};

/* Opens those of forwarded and published ports, and of each allowed host without a wildcard. */
int listeners_open(struct listeners *listeners, struct error *error);

/* Gives a clean, allowed name its address in the sandbox. The first call opens its listeners. */
int listeners_address(struct listeners *listeners, const char *name, uint32_t *host_order,
		      struct error *error);
