#include "launcher/mount/place.h"

#include <unistd.h>

#include "base/fd.h"
#include "base/path.h"
#include "launcher/mount/detached.h"

/* Makes a link, a file or a mount point, and the directories above it. */
static int create(const struct attachment *attachment, int prepared)
{
	AUTO(string) char *parent = path_parent(attachment->path);
	const char *name = path_name(attachment->path);

	errno = ENOENT;

	AUTO(fd)
	int directory =
		attachment->may_create ? fd_make_directories(attachment->top, parent, 0755) : -1;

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

static int open_target(const struct attachment *attachment)
{
	int flags = attachment->kind == OP_REBIND ? O_PATH | O_NOFOLLOW : O_PATH;
	int target = fd_open(attachment->top, attachment->path, flags);

	if (target >= 0 || errno != ENOENT || create(attachment, -1) < 0)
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

int place_attachment(const struct attachment *attachment, int prepared)
{
	if (attachment->kind == OP_LINK || attachment->kind == OP_FILE)
		return create(attachment, prepared);

	AUTO(fd) int target = open_target(attachment);

	if (target < 0)
		return -1;
	if (prepared >= 0)
		return detached_attach(prepared, target);
	if (attachment->made_by_bwrap || attachment->kind == OP_SEAL)
		return detached_restrict(target, attachment->kind);
	return rebind(target, attachment->kind);
}
