#include "launcher/net/helper/lookups.h"

#include <string.h>

static struct lookup *find(struct lookups *lookups, const char *host)
{
	VEC_EACH (lookup, &lookups->open) {
		if (strcmp(lookup->host, host) == 0)
			return lookup;
	}
	return NULL;
}

/* If the channel is full, answers are pending, and each one makes this try again. */
static void ask(struct lookups *lookups)
{
	VEC_EACH (lookup, &lookups->open) {
		if (!lookup->asked && send(lookups->channel, lookup->host, strlen(lookup->host),
					   MSG_DONTWAIT | MSG_NOSIGNAL) < 0)
			return;
		lookup->asked = true;
	}
}

void lookups_add(struct lookups *lookups, const char *host, struct lookup_waiter *waiter)
{
	struct lookup *lookup = find(lookups, host);

	if (!lookup)
		lookup = VEC_PUSH(&lookups->open, (struct lookup){ .host = host });
	VEC_PUSH(&lookup->waiting, waiter);
	ask(lookups);
}

int lookups_receive(struct lookups *lookups)
{
	struct resolver_answer answer;

	if (recv(lookups->channel, &answer, sizeof(answer), 0) != sizeof(answer) ||
	    answer.count > RESOLVER_MAX_ADDRESSES)
		return -1;
	answer.host[sizeof(answer.host) - 1] = '\0';

	struct lookup *lookup = find(lookups, answer.host);

	if (!lookup)
		return -1;

	const struct lookup answered = *lookup;

	*lookup = lookups->open.items[--lookups->open.count];
	ask(lookups);
	VEC_EACH (waiter, &answered.waiting)
		(*waiter)->on_answer(*waiter, &answer);
	free(answered.waiting.items);
	return 0;
}
