/* Answers the calls that the filters of a sandbox's commands suspend. */
#pragma once

#include <linux/seccomp.h>

#include "base/loop.h"

struct notification {
	struct seccomp_notif request;
	int listener;
};

struct notifier {
	/* Returns the errno that the call fails with, or 0 if it may go on. */
	int (*decide)(struct notifier *notifier, const struct notification *notification);
	struct loop_source source;
	int events;         /* an epoll of the listeners, or -1 */
	VEC(int) listeners; /* one for each command that has a process left */
};

/* Has the loop answer each call. After a failure there, the run must end. */
void notifier_join(struct notifier *notifier, struct loop *loop);
/* Takes over a command's listener. */
int notifier_attach(struct notifier *notifier, int listener, struct error *error);
void notifier_cleanup(struct notifier *notifier);

/* Reads the caller's memory. Stops short, without a failure, where that ends. */
ssize_t notification_peek(const struct seccomp_notif *request, uint64_t address, void *bytes,
			  size_t size);
/* If the caller is gone, its id may be another process's by now. */
bool notification_is_pending(const struct notification *notification);
