#include "launcher/net/helper/connections.h"

bool connections_reserve(struct connections *connections)
{
	if (connections->available == 0)
		return false;
	connections->available--;
	return true;
}

void connections_release(struct connections *connections)
{
	connections->available++;
}

void connections_add_unsent(struct connections *connections, struct unsent *unsent)
{
	LIST_INSERT_HEAD(&connections->unsent, unsent, link);
}

void connections_remove_unsent(struct unsent *unsent)
{
	LIST_REMOVE(unsent, link);
}

bool connections_have_unsent(const struct connections *connections)
{
	return !LIST_EMPTY(&connections->unsent);
}

void connections_log_unsent(const struct connections *connections, struct deny_log *deny_log)
{
	for (const struct unsent *unsent = LIST_FIRST(&connections->unsent); unsent;
	     unsent = LIST_NEXT(unsent, link))
		deny_log_add(deny_log, unsent->connected ? DENY_TRUNCATED : DENY_FAILED,
			     unsent->host, unsent->port, "no answer before the run ended");
}
