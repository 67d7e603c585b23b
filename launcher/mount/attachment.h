/* The mounts that pinwrap makes itself, as a list of steps for attacher.h. */
#pragma once

#include "launcher/mount/plan.h"

enum mount_method {
	MOUNTS_ATTACHED,
	MOUNTS_SPELLED_OUT, /* bwrap makes all that it can, for a system that allows no attaching */
};

/* All of it is borrowed. */
struct attachment {
	enum op_kind kind;
	const char *target;
	/* Where the target is looked up: `path` from `top`, which is AT_FDCWD for the sandbox's
	 * root. */
	int top;
	const char *path;
	const struct mount_op *op; /* has the source, or NULL */
	const char *text;          /* of a link, or the host's path of a device that has no `op` */
	bool is_directory;
	bool may_create;    /* its mount point; never so in a tree of the host */
	bool staged;        /* goes into an OP_DEV or OP_DIRECTORY that follows it in the list */
	bool made_by_bwrap; /* so only the flags are set, on all that the host has mounted below too
			     */
};

/* Empty when zeroed. */
struct attachments {
	VEC(struct attachment) list;
	const struct plan *plan;
	bool restores;      /* for the guard: a missing target is no fault, and any other is
			       `protection-lost` */
	bool makes_private; /* no later mount of the host is to appear in the sandbox */
};

void attachments_from_plan(struct attachments *attachments, const struct plan *plan,
			   enum mount_method method);
/* Whether it, or the first of them, takes the place of bwrap's root. */
bool attachment_is_root(const struct attachment *attachment);
bool attachments_change_root(const struct attachments *attachments);
void attachments_cleanup(struct attachments *attachments);
