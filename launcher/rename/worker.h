/*
 * A child process that makes the operands of one call movable, so that a large tree can't hold up
 * the owner's loop. In the sandbox's user namespace no mode keeps it out, and in its mount
 * namespace the kernel keeps it from renaming a mount point, even a covered one.
 */
#pragma once

#include "launcher/rename/operands.h"

struct worker_options {
	int mount_namespace;
	bool must_enter; /* else it does what it can from outside */
	bool only_tests; /* and fails for a directory that is not movable */
};

struct worker {
	pid_t pid;  /* 0 if there is none */
	int socket; /* readable once it is done */
};

/* -1 with errno. */
int worker_start(struct worker *worker, const struct operands *operands,
		 struct worker_options options);
/* Has it end as soon as each file is under its name. It does so too if its parent dies. */
void worker_cancel(const struct worker *worker);
/* Waits for its end. Returns why it has failed, or NULL. The caller frees it. */
char *worker_finish(struct worker *worker);
