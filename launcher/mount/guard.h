/* Holds a running sandbox to its plan, while the host goes on changing the files under it. */
#pragma once

#include "base/loop.h"
#include "launcher/mount/attachment.h"
#include "launcher/mount/notify.h"

struct guard;

/* Follows the host further than the plan says, on the guard's watches. */
struct guard_client {
	/* Adds what to watch from now on. The paths must last until the next call. */
	void (*list)(struct guard_client *client, struct notify_paths *paths);
	/* Borrows the sandbox's root. Returns whether it has more to watch now. */
	bool (*join)(struct guard_client *client, int root);
	/* After news, when the protections are back. Returns 1 if it has more to watch now. */
	int (*update)(struct guard_client *client, struct guard *guard, struct error *error);
	/* Once no process is left in the sandbox. */
	int (*finish)(struct guard_client *client, struct guard *guard, struct error *error);
};

/*
 * Starts to watch the host. Call it before the mounts are verified, so that nothing can change
 * unseen after that. Borrows the plan and the client, and sets `*out` in any case.
 */
int guard_open(const struct plan *plan, struct guard_client *client, struct guard **out,
	       struct error *error);
/* Borrows the sandbox's root and mount namespace, and has the loop serve the guard. */
int guard_join(struct guard *guard, int root, int mount_namespace, struct loop *loop,
	       struct error *error);
/* For mounts that could not be made private: the run ends if the host mounts into a read-only one.
 */
int guard_watch_mounts(struct guard *guard, pid_t init, struct loop *loop, struct error *error);
/* Puts protections back. After a failure the run must end at once. */
int guard_check(struct guard *guard, struct error *error);
/* For the client: mounts on top of what is at the target, if anything is. */
int guard_attach(struct guard *guard, struct attachment attachment, struct error *error);
/* For the client: renames the host's `path` away, if it exists. */
int guard_block(struct guard *guard, const char *path, struct error *error);
/* The last look, once no process is left in the sandbox. */
int guard_finish(struct guard *guard, struct error *error);
/* Stops watching, and lets go of the sandbox's mounts. */
void guard_leave(struct guard *guard);

/* Host paths that appeared during the run and were renamed or only noticed, for the report. */
const struct strings *guard_blocked(const struct guard *guard);
/* A sentence on each of those. */
const struct strings *guard_notices(const struct guard *guard);

void guard_free(struct guard *guard);
DEFINE_AUTO(guard, struct guard *, guard_free)
