/* The sandbox's name server. It answers from the rules alone, and never asks another. */
#pragma once

#include "launcher/net/helper/listeners.h"

/* All of it is borrowed. */
struct dns {
	const struct grants *grants;
	struct listeners *listeners;
	struct deny_log *deny_log;
	/* Called now and then: libevent does not return to the loop while queries keep coming. */
	void (*yield)(struct dns *dns);
	unsigned requests;
	bool is_serving;
};

/* Returns the server's socket. `inside` is the channel for inside_socket(). */
int dns_open(int inside, struct error *error);
/* Takes over that socket. `dns` must outlive the loop. */
void dns_serve(struct dns *dns, struct event_base *loop, int fd);
