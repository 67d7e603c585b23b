#include "launcher/mount/verify.h"

#include <mntent.h>
#include <sys/statvfs.h>

#include "base/fd.h"
#include "base/path.h"
#include "launcher/mount/content.h"

int verify_examine(int top, const char *path, struct statx *status)
{
	AUTO(fd) int fd = fd_open(top, path, O_PATH | O_NOFOLLOW);

	if (fd < 0 ||
	    statx(fd, "", AT_EMPTY_PATH | AT_STATX_DONT_SYNC, STATX_TYPE | STATX_INO, status) < 0)
		return -1;
	return (status->stx_attributes & STATX_ATTR_MOUNT_ROOT) != 0;
}

int verify_is_mounted(int top, const char *path)
{
	return verify_examine(top, path, &(struct statx){ 0 });
}

static bool is_at(int directory, const char *path, const struct stat *expected)
{
	struct stat status;

	return fstatat(directory, path, &status, AT_SYMLINK_NOFOLLOW | AT_STATX_DONT_SYNC) == 0 &&
	       fd_same_file(&status, expected);
}

/* Whether the sandbox has the pinned file itself at the target. */
static bool shows_pinned(const struct mount_op *op, const struct statx *found)
{
	AUTO(fd) int pinned = content_open(op);
	struct statx status;

	return pinned >= 0 &&
	       statx(pinned, "", AT_EMPTY_PATH | AT_STATX_DONT_SYNC, STATX_INO, &status) == 0 &&
	       status.stx_ino == found->stx_ino && status.stx_dev_major == found->stx_dev_major &&
	       status.stx_dev_minor == found->stx_dev_minor;
}

static bool is_still_at(const char *path, int pinned)
{
	struct stat status;

	return fstat(pinned, &status) == 0 && is_at(AT_FDCWD, path, &status);
}

/* A copy lies where nobody else renames. */
static bool keeps_lower(const struct source *source)
{
	return !source_is_live(source) || is_still_at(source->path, source->fd);
}

static bool keeps_layer(const struct layer_directory *layer)
{
	return !layer->path || is_still_at(layer->path, layer->fd);
}

static bool holds(const struct mount_op *op, int root)
{
	const struct source *source = op->source;
	struct statx found;

	if (op->kind == OP_LINK || op->kind == OP_FILE)
		return true;
	if (verify_examine(root, path_below(op->target, "/"), &found) != 1)
		return false;
	switch (op->kind) {
	case OP_BIND:
	case OP_BIND_READ_ONLY:
	case OP_DEVICE:
		return shows_pinned(op, &found);
	case OP_IMAGE:
	case OP_IMAGE_READ_ONLY:
	case OP_OVERLAY:
	case OP_DRAFT:
	case OP_DRAFT_READ_ONLY: /* bwrap finds an overlay's directories by name, once more */
		return keeps_lower(source) && keeps_layer(&source->draft.upper) &&
		       keeps_layer(&source->draft.work) && keeps_layer(&source->draft.snapshot);
	case OP_HIDE_FILE:
	case OP_HIDE_DIRECTORY: /* hiding goes by name, so what was meant must still have it */
		return !source_is_live(source) || op->protection->is_missing ||
		       is_at(source->fd, path_below(op->target, source->target),
			     &op->protection->status);
	default:
		return true;
	}
}

int verify_mounts(const struct plan *plan, int root, struct error *error)
{
	VEC_EACH (op, &plan->ops) {
		if (holds(op, root))
			continue;
		error_set(error, ERROR_SOURCE_CHANGED,
			  "%s, or what belongs there, changed while the sandbox was set up",
			  op->target);
		error_path(error,
			   !op->protects && op->source->path ? op->source->path : op->target);
		return error_hint(error, "find what else writes there, and run again");
	}
	return 0;
}

/* The table also lists mounts that others cover, so each one is looked up. */
int verify_read_only(const struct plan *plan, int root, FILE *table, enum error_code code,
		     struct error *error)
{
	rewind(table);
	for (const struct mntent *entry; (entry = getmntent(table));) {
		const struct mount_op *op = plan_deciding(plan, entry->mnt_dir);

		if (!op || op->kind != OP_BIND_READ_ONLY || !hasmntopt(entry, MNTOPT_RW))
			continue;

		AUTO(fd) int fd = fd_open(root, path_below(entry->mnt_dir, "/"), O_PATH);
		struct statvfs status;

		if (fd < 0 || fstatvfs(fd, &status) < 0 || status.f_flag & ST_RDONLY)
			continue;
		error_set(error, code,
			  "the host has mounted a writable file system at %s, in a read-only tree",
			  entry->mnt_dir);
		error_path(error, entry->mnt_dir);
		return error_hint(error, "run again, and it will be read-only");
	}
	return 0;
}
