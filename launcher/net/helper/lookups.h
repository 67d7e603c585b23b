/* Puts questions to the resolver. All who want a name at the same time share one question. */
#pragma once

#include "launcher/net/helper/resolver.h"

struct dial;

typedef void lookups_callback(struct dial *dial, const struct resolver_answer *answer);

struct lookup {
	const char *host;
	bool asked;
	VEC(struct dial *) waiting;
};

struct lookups {
	int channel; /* to the resolver */
	VEC(struct lookup) open;
};

/* `host` must last until the answer. */
void lookups_add(struct lookups *lookups, const char *host, struct dial *dial);
/* Reads one answer, and calls back for each who waited for it. -1 if the resolver is gone. */
int lookups_receive(struct lookups *lookups, lookups_callback *callback);
