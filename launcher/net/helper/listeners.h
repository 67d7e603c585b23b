/* The listening sockets. The grants decide where each one leads, whatever a client sends. */
#pragma once

#include "launcher/net/helper/dial.h"
#include "launcher/net/helper/hosts.h"

enum {
	MAX_LISTENERS = 4096
};

/* The pointers and the channel are borrowed. */
struct listeners {
	struct event_base *loop;
	const struct grants *grants;
	const struct dialer *dialer;
	struct hosts *hosts;
	int inside;       /* the channel for inside_socket() */
	size_t available; /* how many more sockets there may be */
	VEC(struct listener *) list;
	bool is_proposing;
};

/*
 * Opens those that the grants from `first` on need: for forwarded and published ports, and for each
 * host that is spelled out or has an address already. It takes the published sockets out of those
 * grants. Whatever the result, listeners_settle() must follow, before the loop goes on.
 */
int listeners_propose(struct listeners *listeners, size_t first, struct error *error);
/* Keeps or closes what was proposed. */
void listeners_settle(struct listeners *listeners, bool keeps);

/* Gives a clean, allowed name its address in the sandbox, and opens its listeners if it had none.
 */
int listeners_address(struct listeners *listeners, const char *name, uint32_t *host_order,
		      struct error *error);
