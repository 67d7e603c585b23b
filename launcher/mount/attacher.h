/*
 * Makes mounts in a sandbox from outside, for the launch and for the guard. A child joins the
 * sandbox's user namespace, where its maker has every capability. It prepares detached mounts while
 * bwrap is still at work, and attaches them when told to.
 */
#pragma once

#include "launcher/mount/attachment.h"

/* Our ends of bwrap's --info-fd, and of its --block-fd, which has a byte waiting. Or both -1. */
struct bwrap_pipes {
	int info;
	int block;
};

#define BWRAP_PIPES_NONE ((struct bwrap_pipes){ -1, -1 })

struct attacher {
	const struct attachments *attachments;
	pid_t pid; /* 0 if there is no child */
	int channel;
	bool is_denied; /* after a failure: this system allows no attaching */
};

#define ATTACHER_NONE         \
	{                     \
		.channel = -1 \
	}

/* Borrows the list. Without the pipes, the child does nothing before attacher_finish(). */
int attacher_start(struct attacher *attacher, const struct attachments *attachments,
		   struct bwrap_pipes bwrap, struct error *error);
/* Returns when all is attached. */
int attacher_finish(struct attacher *attacher, int mount_namespace, uint64_t deadline,
		    struct error *error);
/* Leaves no child. */
void attacher_cleanup(struct attacher *attacher);
