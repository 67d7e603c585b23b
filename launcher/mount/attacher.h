/*
 * Makes mounts in a sandbox from outside, for the launch and for the guard. A child joins the
 * sandbox's user namespace, where its maker has every capability. It prepares detached mounts while
 * bwrap is still at work, and attaches them once bwrap's own stand.
 */
#pragma once

#include "launcher/mount/attachment.h"

/* Our ends of bwrap's --info-fd, and of its --block-fd, which has a byte waiting. Or both -1. */
struct bwrap_pipes {
	int info;
	int block;
};

#define BWRAP_PIPES_NONE ((struct bwrap_pipes){ -1, -1 })

/* The sandbox: one that is ready has a `mount_namespace`, and one that is starting the rest. Else
 * -1. */
struct attacher_target {
	int mount_namespace;
	struct bwrap_pipes bwrap;
	int control; /* readable once bwrap has started the init, or has failed; the child reads
			nothing */
	bool has_own_network; /* of one that is starting */
};

static inline struct attacher_target attacher_target_ready(int mount_namespace)
{
	return (struct attacher_target){ mount_namespace, BWRAP_PIPES_NONE, -1, false };
}

struct attacher {
	const struct attachments *attachments;
	pid_t pid; /* 0 if there is no child */
	int channel;
	int staging;    /* the child's own mount namespace, which is slow to take apart */
	int root;       /* the sandbox's, once all is attached */
	bool is_denied; /* after a failure: this system allows no attaching */
};

#define ATTACHER_NONE                                    \
	{                                                \
		.channel = -1, .staging = -1, .root = -1 \
	}

/* Borrows the list. */
int attacher_start(struct attacher *attacher, const struct attachments *attachments,
		   struct attacher_target target, struct error *error);
/* Returns when all is attached. */
int attacher_finish(struct attacher *attacher, uint64_t deadline, struct error *error);
/* Leaves no child. */
void attacher_reap(struct attacher *attacher);
/* The same, and lets go of `staging` and `root`. */
void attacher_cleanup(struct attacher *attacher);
