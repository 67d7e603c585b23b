/* Sends queries to the resolver. Concurrent lookups of one name share one query. */
#pragma once

#include "launcher/net/helper/resolver.h"

/* To be made the first member of a larger structure. */
struct lookup_waiter {
	void (*on_answer)(struct lookup_waiter *waiter, const struct resolver_answer *answer);
};

struct lookup {
	const char *host;
	bool asked;
	VEC(struct lookup_waiter *) waiting;
};

struct lookups {
	int channel; /* to the resolver */
	VEC(struct lookup) open;
};

/* `host` and `waiter` must last until the answer. */
void lookups_add(struct lookups *lookups, const char *host, struct lookup_waiter *waiter);
/* Reads one answer, and calls back for each who waited for it. -1 if the resolver is gone. */
int lookups_receive(struct lookups *lookups);
