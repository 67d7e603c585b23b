/* Counts the open connections, and lists those that may still hold bytes from the sandbox. */
#pragma once

#include <sys/queue.h>

#include "launcher/net/helper/deny-log.h"

/* A connection on which the sandbox's bytes may still wait. */
struct unsent {
	LIST_ENTRY(unsent) link;
	char host[NAME_SIZE];
	uint16_t port;
	bool connected;
};

struct connections {
	size_t available; /* how many more there may be */
	LIST_HEAD(, unsent) unsent;
};

/* Counts one more connection. False if the limit is reached. */
bool connections_reserve(struct connections *connections);
void connections_release(struct connections *connections);

/* `unsent` stays the caller's, who removes it from the list before freeing it. */
void connections_add_unsent(struct connections *connections, struct unsent *unsent);
void connections_remove_unsent(struct unsent *unsent);
bool connections_have_unsent(const struct connections *connections);
/* Logs each one that is still listed as cut short by the end of the run. */
void connections_log_unsent(const struct connections *connections, struct deny_log *deny_log);
