#include "launcher/mount/mountpoints.h"

#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/fd.h"
#include "base/path.h"
#include "base/signals.h"
#include "base/user.h"

static const char area[] = "points";
/* A record holds its point's path and is named for its identity; this one's is about to be made. */
static const char unmade[] = "unmade";
static const uint64_t lock_patience = 10 * SECOND;
/* What one sweep leaves, the next takes. */
static const uint64_t sweep_patience = 2 * SECOND;

/* The birth time tells a point from a user's file that took over its inode number. */
static char *identity_of(int directory, const char *name, struct statx *status)
{
	if (statx(directory, name, AT_SYMLINK_NOFOLLOW, STATX_BASIC_STATS | STATX_BTIME, status) <
	    0)
		return NULL;
	return xasprintf("%x.%x-%llx-%llx.%x", status->stx_dev_major, status->stx_dev_minor,
			 status->stx_ino, status->stx_btime.tv_sec, status->stx_btime.tv_nsec);
}

/* Returns whether the record has done its job. */
static bool remove_mountpoint(const char *record, const char *path)
{
	AUTO(string) char *parent = path_parent(path);
	AUTO(fd) int directory = fd_open(AT_FDCWD, parent, O_PATH | O_DIRECTORY);
	struct statx status;
	const char *name = path_name(path);
	AUTO(string) char *identity = directory < 0 ? NULL : identity_of(directory, name, &status);

	if (!identity || (strcmp(identity, record) != 0 && strcmp(record, unmade) != 0))
		return true;
	if (S_ISDIR(status.stx_mode))
		return unlinkat(directory, name, AT_REMOVEDIR) == 0;
	if (S_ISREG(status.stx_mode) && status.stx_size == 0)
		unlinkat(directory, name, 0);
	return true;
}

/* Returns whether any record went. On the `last` pass, so does that of a directory in use. */
static bool sweep_once(int records, bool last)
{
	AUTO(strings) struct strings names = { 0 };
	bool progress = false;

	fd_list(records, &names);
	VEC_EACH (name, &names) {
		AUTO(fd) int record = fd_open_file(records, *name);
		AUTO(buffer) struct buffer path = { 0 };

		if (record >= 0 && flock(record, LOCK_EX | LOCK_NB) == 0 &&
		    fd_read_all(record, PATH_MAX, &path) == 0 &&
		    (path.data[0] != '/' || remove_mountpoint(*name, path.data) || last))
			progress |= unlinkat(records, *name, 0) == 0;
	}
	return progress;
}

void mountpoints_sweep(void)
{
	AUTO(fd) int records = user_state_find(area);

	if (records < 0 || signals_wait_lock(records, LOCK_EX, clock_now() + sweep_patience) < 0)
		return;
	/* A directory can go only after the points in it. */
	while (sweep_once(records, false))
		;
	sweep_once(records, true);
}

static int make_mountpoint(int records, int directory, const char *path, bool is_directory)
{
	const int flags = O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC;
	AUTO(fd) int record = openat(records, unmade, flags, 0600);
	const char *name = path_name(path);
	struct statx status;

	if (record < 0 || fd_write_all(record, path, strlen(path)) < 0)
		return -1;
	if ((is_directory ? mkdirat(directory, name, 0777)
			  : mknodat(directory, name, S_IFREG | 0444, 0)) < 0) {
		int cause = errno;

		unlinkat(records, unmade, 0);
		errno = cause;
		return -1;
	}

	AUTO(string) char *identity = identity_of(directory, name, &status);

	return identity ? renameat(records, unmade, records, identity) : -1;
}

/* Makes the point if it is missing, and holds it if it is one: this run's or another's. */
static int hold_mountpoint(struct mountpoints *mountpoints, int records, int directory,
			   const char *path, bool is_directory)
{
	struct statx status;

	if (faccessat(directory, path_name(path), F_OK, AT_SYMLINK_NOFOLLOW) < 0 &&
	    make_mountpoint(records, directory, path, is_directory) < 0)
		return -1;

	AUTO(string) char *identity = identity_of(directory, path_name(path), &status);
	int record = identity ? fd_open(records, identity, O_RDONLY) : -1;

	if (record < 0)
		return identity && errno == ENOENT ? 0 : -1;
	VEC_PUSH(&mountpoints->records, record);
	return flock(record, LOCK_SH | LOCK_NB);
}

/* The one that was pinned may have been another run's, which has swept it since. */
static void adopt(struct source *source, int *directory)
{
	struct stat status;

	if (source->fd >= 0 && (fstat(source->fd, &status) < 0 || status.st_nlink > 0))
		return;
	if (S_ISDIR(source->status.st_mode) && fstat(*directory, &status) == 0 &&
	    S_ISDIR(status.st_mode)) {
		fd_cleanup(&source->fd);
		source->fd = fd_steal(directory);
		source->status = status;
	}
}

static int hold_op(struct mountpoints *mountpoints, int records, const struct plan *plan,
		   const struct mount_op *op, struct error *error)
{
	AUTO(strings) struct strings names = { 0 };
	AUTO(fd) int directory = fd_duplicate(op_parent_source(op)->fd);
	AUTO(string) char *path = xstrdup(op_parent_source(op)->path);

	strings_split(&names, path_below(op->target, op_parent_source(op)->target), "/");
	for (size_t i = 0; i < names.count; i++) {
		AUTO(string) char *parent = path;
		AUTO(fd) int above = fd_steal(&directory);

		path = path_join(parent, names.items[i]);
		if (hold_mountpoint(mountpoints, records, above, path,
				    i + 1 < names.count || op_is_directory(op)) == 0)
			directory = fd_open(above, names.items[i], O_PATH);
		if (directory < 0) {
			error_errno(error, ERROR_TARGET_INVALID, "can't make the mount point %s",
				    path);
			error_hint(error, "make it on the host first, or choose another target");
			error_path(error, op->target);
			return error_at(error, op->source->from.origin);
		}
	}
	if (op->source->opens_up)
		adopt(sources_find(plan->sources, op->target), &directory);
	return 0;
}

static bool may_need_mountpoint(const struct mount_op *op)
{
	return !op->protects && source_writes_host(op_parent_source(op));
}

int mountpoints_make(struct mountpoints *mountpoints, const struct plan *plan, struct error *error)
{
	bool any = false;
	bool missing = false;

	VEC_EACH (op, &plan->ops) {
		any |= may_need_mountpoint(op);
		missing |=
			may_need_mountpoint(op) && (op->source->mountpoint_missing ||
						    (op->source->opens_up && op->source->fd < 0));
	}
	if (!any)
		return 0;

	AUTO(fd) int records = missing ? user_state_open(area, error) : user_state_find(area);

	if (records < 0)
		return missing ? -1 : 0;
	if (signals_wait_lock(records, LOCK_EX, clock_now() + lock_patience) < 0) {
		error_errno(error, ERROR_IO, "can't lock the records of mount points");
		return error_hint(
			error, "another pinwrap holds them; if it is stopped, continue or end it");
	}
	VEC_EACH (op, &plan->ops)
		if (may_need_mountpoint(op) && hold_op(mountpoints, records, plan, op, error) < 0)
			return -1;
	return 0;
}

void mountpoints_cleanup(struct mountpoints *mountpoints)
{
	VEC_EACH (record, &mountpoints->records)
		fd_cleanup(record);
	if (mountpoints->records.count > 0)
		mountpoints_sweep();
	free(mountpoints->records.items);
	*mountpoints = (struct mountpoints){ 0 };
}
