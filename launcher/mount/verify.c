#include "launcher/mount/verify.h"

#include <string.h>

#include "base/fd.h"
#include "base/path.h"
#include "launcher/mount/content.h"

int verify_is_mounted(int top, const char *path)
{
	AUTO(fd) int fd = fd_open(top, path, O_PATH | O_NOFOLLOW);
	struct statx status;

	if (fd < 0 || statx(fd, "", AT_EMPTY_PATH, 0, &status) < 0)
		return -1;
	return (status.stx_attributes & STATX_ATTR_MOUNT_ROOT) != 0;
}

static bool is_at(int directory, const char *path, const struct stat *expected)
{
	AUTO(fd) int fd = fd_open(directory, path, O_PATH | O_NOFOLLOW);
	struct stat status;

	return fd >= 0 && fstat(fd, &status) == 0 && fd_same_file(&status, expected);
}

static bool holds(const struct mount_op *op, int root)
{
	const struct source *source = op->source;

	if (op->kind == OP_SOURCE &&
	    (source->kind == SOURCE_LINK || (source->kind == SOURCE_COPY && !source->replaces)))
		return true;
	if (verify_is_mounted(root, path_below(op->target, "/")) != 1)
		return false;
	/* Hiding goes by name, so the thing that was meant must still have that name. */
	if (op->kind == OP_HIDE)
		return !source_is_live(source) ||
		       is_at(source->fd, path_below(op->target, source->target),
			     &op->protection->status);
	if (source->kind != SOURCE_HOST || op->kind == OP_PIN_LINK)
		return true;
	/* bwrap finds an overlay's lower directory by name, once more. */
	if (op->kind == OP_SOURCE && source->mode == MOUNT_OVERLAY && source_is_live(source) &&
	    !op->protection)
		return is_at(AT_FDCWD, source->path, &source->status);

	AUTO(fd) int pinned = content_open(op);
	struct stat status;

	return pinned >= 0 && fstat(pinned, &status) == 0 &&
	       is_at(root, path_below(op->target, "/"), &status);
}

int verify_mounts(const struct plan *plan, int root, struct error *error)
{
	VEC_EACH (op, &plan->ops) {
		if (holds(op, root))
			continue;
		error_set(error, ERROR_SOURCE_CHANGED,
			  "%s, or what belongs there, changed while the sandbox was set up",
			  op->target);
		error_path(error, op->kind == OP_SOURCE && op->source->path ? op->source->path
									    : op->target);
		return error_hint(error, "find what else writes there, and run again");
	}
	return 0;
}
