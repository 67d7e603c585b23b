/* The listening sockets. Each leads to one destination, whatever a client says on it. */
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

/* The address inside of a clean name that is allowed. Opens its doors the first time. */
int listeners_address(struct listeners *listeners, const char *name, uint32_t *host_order,
		      struct error *error);
