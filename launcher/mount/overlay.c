#include "launcher/mount/overlay.h"

#include <mntent.h>
#include <stdio.h>
#include <string.h>
#include <sys/xattr.h>
#include <unistd.h>

#include "base/fd.h"
#include "base/path.h"

/* The kernel refuses an unprivileged overlay there, and says only EINVAL. */
int overlay_check_lower(const struct source *source, struct error *error)
{
	FILE *table = setmntent("/proc/self/mounts", "re");
	const struct mntent *entry;

	if (!table)
		return error_errno(error, ERROR_IO, "can't read /proc/self/mounts");
	while ((entry = getmntent(table)))
		if (path_within(entry->mnt_dir, source->path) &&
		    strcmp(entry->mnt_dir, source->path) != 0)
			break;
	if (entry) {
		error_set(error, ERROR_SOURCE_TYPE,
			  "can't lay an overlay over %s: another file system is mounted at %s",
			  source->path, entry->mnt_dir);
		error_hint(error, "unmount it, or use a directory that has none below it");
		error_path(error, entry->mnt_dir);
	}
	endmntent(table);
	return entry ? error_at(error, source->from.origin) : 0;
}

static bool is_opaque(int directory)
{
	AUTO(fd) int readable = fd_reopen(directory, O_RDONLY);
	char mark = 0;

	return readable < 0 ||
	       (fgetxattr(readable, "user.overlay.opaque", &mark, 1) == 1 && mark == 'y');
}

enum fit {
	FIT_CLEAR,  /* the layers below show, or the draft has a point of the right type */
	FIT_GONE,   /* the draft has deleted or replaced it */
	FIT_CLOSED, /* the draft has closed a directory, so nobody can tell */
};

static enum fit fit_of(int upper, const struct mount_op *op)
{
	AUTO(strings) struct strings names = { 0 };
	AUTO(fd) int at = fd_duplicate(upper);
	bool covered = false;

	strings_split(&names, path_below(op->target, op_parent_source(op)->target), "/");
	for (size_t i = 0; i < names.count; i++) {
		AUTO(fd) int parent = fd_steal(&at);
		bool needs_directory = i + 1 < names.count || op_is_directory(op);
		struct stat status;

		at = fd_open(parent, names.items[i], O_PATH | O_NOFOLLOW);
		if (at < 0 && errno == ENOENT)
			return covered ? FIT_GONE : FIT_CLEAR;
		if (at < 0 || fstat(at, &status) < 0)
			return FIT_CLOSED;
		if (needs_directory ? !S_ISDIR(status.st_mode) : !S_ISREG(status.st_mode))
			return FIT_GONE;
		if (needs_directory && i + 1 < names.count &&
		    faccessat(at, "", R_OK, AT_EMPTY_PATH) < 0)
			return FIT_CLOSED;
		covered |= needs_directory && is_opaque(at);
	}
	return FIT_CLEAR;
}

static struct layer_directory pin_layer(const char *directory, const char *name)
{
	char *path = path_join(directory, name);

	return (struct layer_directory){ path, fd_open(AT_FDCWD, path, O_PATH | O_DIRECTORY) };
}

void overlay_pin(struct draft_layers *layers, const char *directory, const char *snapshot)
{
	layers->upper = pin_layer(directory, "upper");
	layers->work = pin_layer(directory, "work");
	layers->snapshot = pin_layer(directory, snapshot);
	if (layers->snapshot.fd < 0 && errno == ENOENT)
		free(STEAL(layers->snapshot.path));
}

int overlay_fit(const struct plan *plan, struct strings *omitted, struct error *error)
{
	int result = 0;

	VEC_EACH (op, &plan->ops) {
		const struct source *tree = op_parent_source(op);
		enum fit fit = tree && tree->draft.upper.path && tree->draft.upper.fd >= 0
				       ? fit_of(tree->draft.upper.fd, op)
				       : FIT_CLEAR;
		struct provenance from = op->protects ? op->protection->from : op->source->from;

		if (fit == FIT_GONE &&
		    (op_hides(op) || (!op->protects && op->source->best_effort))) {
			strings_add(omitted, op->target);
		} else if (fit != FIT_CLEAR) {
			error_set(error, ERROR_DRAFT_REFUSED,
				  "can't mount on %s: the draft has %s it, or a directory above it",
				  op->target, fit == FIT_GONE ? "deleted or replaced" : "closed");
			error_hint(
				error,
				"apply or discard the draft, or run it under its earlier policy");
			error_path(error, op->target);
			result = error_at(error, from.origin);
		}
	}
	return result;
}

static int make_mountpoint(int layer, const struct mount_op *op)
{
	const char *path = path_below(op->target, op_parent_source(op)->target);
	AUTO(string) char *parent = path_parent(path);
	bool is_directory = op_is_directory(op);
	AUTO(fd) int directory = fd_make_directories(layer, is_directory ? path : parent, 0755);

	if (directory < 0 || is_directory)
		return directory < 0 ? -1 : 0;
	return mknodat(directory, path_name(path), S_IFREG | 0444, 0);
}

static bool lacks_mountpoint(const struct mount_op *op, const struct source *tree)
{
	return op_parent_source(op) == tree && !op->protects && op->source->mountpoint_missing;
}

const struct mount_op *overlay_fill(int layer, const struct plan *plan, const struct source *tree)
{
	VEC_EACH (op, &plan->ops)
		if (lacks_mountpoint(op, tree) && make_mountpoint(layer, op) < 0)
			return op;
	return NULL;
}

int overlay_make_mountpoints(struct source *tree, const struct plan *plan, struct error *error)
{
	bool any = false;

	VEC_EACH (op, &plan->ops)
		any |= lacks_mountpoint(op, tree);
	if (!any)
		return 0;
	if (scratch_create(&tree->draft.mountpoints, error) < 0)
		return -1;

	const struct mount_op *failed = overlay_fill(tree->draft.mountpoints.fd, plan, tree);

	return failed ? error_errno(error, ERROR_IO, "can't make a mount point for %s",
				    failed->target)
		      : 0;
}
