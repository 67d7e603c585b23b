/* One operation of a plan. */
#pragma once

#include "launcher/mount/sources.h"

enum op_kind {
	OP_BIND,
	OP_BIND_READ_ONLY, /* of a source, or of a read-only path in one */
	OP_DEVICE,
	OP_OVERLAY, /* whose writes vanish */
	OP_DRAFT,
	OP_DRAFT_READ_ONLY,
	OP_IMAGE,           /* an overlay whose writes vanish, and lie on disk until then */
	OP_IMAGE_READ_ONLY, /* an overlay too, so that it has room for mount points */
	OP_DIRECTORY,       /* read-only, and put together beforehand */
	OP_TMPFS,
	OP_PROC,
	OP_DEV,
	OP_FILE,       /* a copy, with no mount of its own */
	OP_FILE_MOUNT, /* a copy, mounted over a file of the host */
	OP_LINK,
	OP_LINK_MOUNT, /* a link, mounted over a file of the host; bwrap mounts a copy instead */
	OP_HIDE_FILE,
	OP_HIDE_DIRECTORY,
	OP_REBIND, /* mounts what is there on itself, so that it can't be renamed or replaced */
	/* No plan has these. attachment.h and the guard add them. */
	OP_REBIND_READ_ONLY,
	OP_DEVPTS,
	OP_ANCHOR, /* any mount, under a second bind of the tree */
	OP_SEAL,   /* makes one mount read-only, and none below it */
	OP_KIND_COUNT,
};

struct mount_op {
	enum op_kind kind;
	char *target;
	/* What is mounted; or, if `protects`, the source in whose tree the protected path lies. */
	const struct source *source;
	/* What the operation enforces, or NULL. It may also make a whole source read-only. */
	const struct protection *protection;
	bool protects;
	bool attached;                 /* by pinwrap; else it is in bwrap's argv */
	const struct mount_op *parent; /* holds the target; NULL for the sandbox's own root */
	/* Directories in this tree that hold a mount, and so must not be renamed; sorted. */
	struct strings anchors;
};

const char *op_kind_name(enum op_kind kind);
/* Whether the command may write in the operation's tree, for good or not. */
bool op_is_writable(const struct mount_op *op);
bool op_is_directory(const struct mount_op *op);
bool op_hides(const struct mount_op *op);
/* The source in whose tree the target lies, or NULL for the sandbox's own root. */
const struct source *op_parent_source(const struct mount_op *op);
/* Whether `op`, which may be NULL, mounts the root of [system], in whatever mode. */
bool op_is_image(const struct mount_op *op);
/* The permissions of a tmpfs at that place. */
mode_t op_tmpfs_mode(const char *target);
