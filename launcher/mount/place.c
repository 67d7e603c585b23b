#include "launcher/mount/place.h"

#include <string.h>
#include <unistd.h>

#include "base/fd.h"
#include "base/path.h"
#include "launcher/mount/detached.h"

static void forget_parent(struct place_parent *last)
{
	if (last->path)
		fd_cleanup(&last->fd);
	free(STEAL(last->path));
}

/* Makes the directories above it. The result is borrowed from `last`. */
static int open_parent(const struct attachment *attachment, struct place_parent *last)
{
	AUTO(string) char *parent = path_parent(attachment->path);

	if (!last->path || last->top != attachment->top || strcmp(last->path, parent) != 0) {
		forget_parent(last);
		last->top = attachment->top;
		last->fd = fd_make_directories(attachment->top, parent, 0755);
		last->path = STEAL(parent);
	}
	return last->fd;
}

/* Makes a link, a file or a mount point. */
static int create(const struct attachment *attachment, int prepared, struct place_parent *last)
{
	const char *name = path_name(attachment->path);

	errno = ENOENT;

	int directory = attachment->may_create ? open_parent(attachment, last) : -1;

	if (directory < 0)
		return -1;
	if (attachment->kind == OP_LINK)
		return symlinkat(attachment->text, directory, name);
	if (attachment->kind == OP_FILE)
		return detached_write_file(directory, name, prepared,
					   &attachment->op->source->status);
	return attachment->is_directory ? mkdirat(directory, name, 0755)
					: mknodat(directory, name, S_IFREG | 0444, 0);
}

static int open_target(const struct attachment *attachment, struct place_parent *last)
{
	int flags = attachment->kind == OP_REBIND ? O_PATH | O_NOFOLLOW : O_PATH;
	int target = fd_open(attachment->top, attachment->path, flags);

	if (target >= 0 || errno != ENOENT || create(attachment, -1, last) < 0)
		return target;
	return fd_open(attachment->top, attachment->path, flags);
}

/* A file that has taken the place of a link or an anchor must not be writable in its stead. */
static int rebind(int target, enum op_kind kind)
{
	struct stat status;

	if (fd_stat(target, &status) < 0)
		return -1;

	AUTO(fd)
	int mount = detached_clone(target, S_ISREG(status.st_mode) ? OP_REBIND_READ_ONLY : kind);

	return mount < 0 ? -1 : detached_attach(mount, target);
}

int place_attachment(const struct attachment *attachment, int prepared, struct place_parent *last)
{
	if (attachment->kind == OP_LINK || attachment->kind == OP_FILE)
		return create(attachment, prepared, last);
	if (attachment_is_root(attachment))
		return detached_make_root(prepared);

	AUTO(fd) int target = open_target(attachment, last);

	if (target < 0)
		return -1;
	/* A mount may cover it. */
	if (last->path && path_within(last->path, attachment->path))
		forget_parent(last);
	if (prepared >= 0)
		return detached_attach(prepared, target);
	if (attachment->made_by_bwrap || attachment->kind == OP_SEAL)
		return detached_restrict(target, attachment->kind);
	return rebind(target, attachment->kind);
}
