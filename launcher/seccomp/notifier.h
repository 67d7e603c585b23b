/* Answers the calls that the filters of a sandbox's commands suspend. */
#pragma once

#include <linux/seccomp.h>

#include "base/loop.h"

struct notification {
	struct seccomp_notif request;
	int listener;
};

enum {
	NOTIFIER_LATER = -1 /* the call waits for notifier_resume() */
};

struct notifier {
	/* Returns the errno that the call fails with, 0 if it may go on, or NOTIFIER_LATER. */
	int (*decide)(struct notifier *notifier, const struct notification *notification);
	struct loop_source source;
	int events;         /* an epoll of the listeners, or -1 */
	VEC(int) listeners; /* one for each command that has a process left */
};

/* False where pinwrap's own filters have a listener, as in some containers: the kernel allows one.
 */
bool notifier_is_possible(void);
/* Has the loop answer each call. After a failure there, the run must end. */
void notifier_join(struct notifier *notifier, struct loop *loop);
/* Takes over a command's listener. */
int notifier_attach(struct notifier *notifier, int listener, struct error *error);
/* Whether a call that was put off still waits. */
bool notifier_holds(const struct notifier *notifier, const struct notification *notification);
/* Lets it go on, if it does. */
void notifier_resume(const struct notifier *notifier, const struct notification *notification);
void notifier_cleanup(struct notifier *notifier);

/* Reads the caller's memory. Stops short, without a failure, where that ends. */
ssize_t notification_peek(const struct seccomp_notif *request, uint64_t address, void *bytes,
			  size_t size);
/*
 * `name` as an absolute path, not cleaned; NULL if there is none. `directory` is a descriptor of
 * the caller's, or AT_FDCWD. The caller frees it.
 */
char *notification_path(const struct seccomp_notif *request, int directory, const char *name);
/* If the caller is gone, its id may be another process's by now. */
bool notification_is_pending(const struct notification *notification);
