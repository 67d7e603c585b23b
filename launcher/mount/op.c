#include "launcher/mount/op.h"

#include <string.h>

const char *op_kind_name(enum op_kind kind)
{
	static const char *const names[OP_KIND_COUNT] = {
		[OP_BIND] = "bind",
		[OP_BIND_READ_ONLY] = "ro-bind",
		[OP_DEVICE] = "device",
		[OP_OVERLAY] = "overlay",
		[OP_DRAFT] = "draft",
		[OP_TMPFS] = "tmpfs",
		[OP_PROC] = "proc",
		[OP_DEV] = "dev",
		[OP_FILE] = "file",
		[OP_FILE_MOUNT] = "file-mount",
		[OP_LINK] = "symlink",
		[OP_LINK_MOUNT] = "symlink-mount",
		[OP_HIDE_FILE] = "hide-file",
		[OP_HIDE_DIRECTORY] = "hide-directory",
		[OP_REBIND] = "rebind",
		[OP_REBIND_READ_ONLY] = "ro-rebind",
		[OP_IMAGE] = "image",
		[OP_IMAGE_READ_ONLY] = "ro-image",
		[OP_DIRECTORY] = "directory",
		[OP_ANCHOR] = "anchor",
		[OP_DEVPTS] = "devpts",
		[OP_SEAL] = "seal",
		[OP_DRAFT_READ_ONLY] = "ro-draft",
	};

	return names[kind];
}

bool op_is_writable(const struct mount_op *op)
{
	/* A socket works under a read-only mount. */
	if (op->kind == OP_BIND_READ_ONLY)
		return !op->protection && op->source->mode == MOUNT_SOCKET;
	return op->kind == OP_BIND || op->kind == OP_DEVICE || op->kind == OP_OVERLAY ||
	       op->kind == OP_DRAFT || op->kind == OP_IMAGE || op->kind == OP_TMPFS;
}

bool op_is_directory(const struct mount_op *op)
{
	return op->protects ? S_ISDIR(op->protection->status.st_mode)
			    : source_is_directory(op->source);
}

bool op_hides(const struct mount_op *op)
{
	return op->kind == OP_HIDE_FILE || op->kind == OP_HIDE_DIRECTORY;
}

const struct source *op_parent_source(const struct mount_op *op)
{
	return op->parent ? op->parent->source : NULL;
}

bool op_is_image(const struct mount_op *op)
{
	return op && strcmp(op->target, "/") == 0;
}

mode_t op_tmpfs_mode(const char *target)
{
	static const char *const shared[] = { "/tmp", "/var/tmp", "/dev/shm" };

	for (size_t i = 0; i < ARRAY_SIZE(shared); i++)
		if (strcmp(target, shared[i]) == 0)
			return S_ISVTX | ACCESSPERMS;
	return 0755;
}
