/* The sandbox's name server. It answers from the rules alone, and never asks another. */
#pragma once

#include "launcher/net/helper/listeners.h"

/* All of it is borrowed. */
struct dns {
	const struct grants *grants;
	struct listeners *listeners;
	struct deny_log *deny_log;
};

/* `inside` is the channel for inside_socket(). `dns` must outlive the loop. */
int dns_serve(struct dns *dns, struct event_base *loop, int inside, struct error *error);
