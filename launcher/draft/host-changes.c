#include "launcher/draft/host-changes.h"

#include <dirent.h>
#include <errno.h>
#include <string.h>

#include "base/fd.h"
#include "base/path.h"

enum {
	MAX_DIRECTORIES = 64,
	MAX_NAMES = 2048,
	/* The coarsest times that a file system keeps. */
	COARSE_SECONDS = 2,
	SLEEP_NANOSECONDS = 250000,
	MAX_SLEEPS = 80,
};

struct snapshot {
	char *path;
	ino_t inode;
	struct buffer names; /* "/one/two/", and empty unless the whole directory was read */
};

struct host_changes {
	struct timespec start;
	struct snapshot snapshots[MAX_DIRECTORIES];
	size_t snapshot_count;
	size_t name_count;
};

static bool is_before(struct timespec one, struct timespec other)
{
	return one.tv_sec != other.tv_sec ? one.tv_sec < other.tv_sec : one.tv_nsec < other.tv_nsec;
}

static bool is_recent(const struct host_changes *host_changes, const struct stat *status)
{
	struct timespec changed = status->st_ctim;

	if (changed.tv_nsec == 0)
		changed.tv_sec += COARSE_SECONDS;
	return !is_before(changed, host_changes->start);
}

static void enqueue(struct host_changes *host_changes, const char *directory, const char *name)
{
	if (host_changes->snapshot_count < MAX_DIRECTORIES && strcmp(name, ".git") != 0 &&
	    strcmp(name, "node_modules") != 0)
		host_changes->snapshots[host_changes->snapshot_count++].path =
			path_join(directory, name);
}

static void list_directory(struct host_changes *host_changes, int workspace,
			   struct snapshot *snapshot)
{
	AUTO(fd) int fd = fd_open(workspace, snapshot->path, O_RDONLY | O_DIRECTORY);
	struct fd_entries entries = { .fd = fd };
	const struct dirent64 *entry;
	struct stat status;

	if (fd < 0 || fstat(fd, &status) < 0)
		return;
	snapshot->inode = status.st_ino;
	buffer_append(&snapshot->names, "/", 1);
	/* Not the tree's walk, which reads all of a directory however large. */
	while ((entry = fd_entries_next(&entries)) && host_changes->name_count++ < MAX_NAMES) {
		buffer_append(&snapshot->names, entry->d_name, strlen(entry->d_name));
		buffer_append(&snapshot->names, "/", 1);
		if (entry->d_type == DT_DIR)
			enqueue(host_changes, snapshot->path, entry->d_name);
	}
	if (entry || entries.length < 0)
		buffer_truncate(&snapshot->names, 0);
}

struct host_changes *host_changes_since(struct timespec start)
{
	struct host_changes *host_changes = xcalloc(1, sizeof(*host_changes));

	host_changes->start = start;
	return host_changes;
}

struct host_changes *host_changes_begin(int workspace)
{
	struct timespec now;

	clock_gettime(CLOCK_REALTIME, &now);

	struct host_changes *host_changes = host_changes_since(now);

	enqueue(host_changes, ".", ".");
	for (size_t i = 0; i < host_changes->snapshot_count && host_changes->name_count < MAX_NAMES;
	     i++)
		list_directory(host_changes, workspace, &host_changes->snapshots[i]);
	return host_changes;
}

struct timespec host_changes_start_time(const struct host_changes *host_changes)
{
	return host_changes->start;
}

void host_changes_wait_for_tick(const struct host_changes *host_changes)
{
	/* Files are stamped by a clock that lags by up to a tick. Setting up mostly outlasts it. */
	for (int sleeps = 0; sleeps < MAX_SLEEPS; sleeps++) {
		struct timespec now;

		clock_gettime(CLOCK_REALTIME_COARSE, &now);
		if (!is_before(now, host_changes->start))
			return;
		nanosleep(&(struct timespec){ .tv_nsec = SLEEP_NANOSECONDS }, NULL);
	}
}

static const struct snapshot *find_snapshot(const struct host_changes *host_changes,
					    const char *path)
{
	for (size_t i = 0; i < host_changes->snapshot_count; i++)
		if (host_changes->snapshots[i].names.length > 0 &&
		    strcmp(host_changes->snapshots[i].path, path) == 0)
			return &host_changes->snapshots[i];
	return NULL;
}

static bool may_have_held(const struct host_changes *host_changes, const char *directory,
			  const char *name)
{
	const struct snapshot *snapshot = find_snapshot(host_changes, directory);
	AUTO(string) char *entry = xasprintf("/%s/", name);

	return !snapshot || strstr(snapshot->names.data, entry);
}

/* Moving a directory sets its change time alone, and leaves all below it looking old. */
static bool may_have_moved(const struct host_changes *host_changes, const char *path,
			   const struct stat *status)
{
	const struct snapshot *snapshot = find_snapshot(host_changes, path);

	if (snapshot)
		return snapshot->inode != status->st_ino;
	return is_recent(host_changes, status) && is_before(status->st_mtim, status->st_ctim);
}

bool host_changes_may_include(const struct host_changes *host_changes, int workspace,
			      const char *path)
{
	AUTO(strings) struct strings names = { 0 };
	AUTO(buffer) struct buffer reached = { 0 };
	AUTO(fd) int directory = fd_duplicate(workspace);
	struct stat status;

	if (fstat(directory, &status) < 0)
		return true;
	strings_split(&names, path, "/");
	VEC_EACH (name, &names) {
		bool parent_changed = is_recent(host_changes, &status);
		int child = fd_open(directory, *name, O_PATH | O_NOFOLLOW);

		fd_cleanup(&directory);
		directory = child;
		if (child < 0 && errno == ENOENT)
			return parent_changed &&
			       may_have_held(host_changes, reached.data ? reached.data : ".",
					     *name);
		if (child < 0 || fstat(child, &status) < 0)
			return true;
		if (!S_ISDIR(status.st_mode))
			break;
		buffer_printf(&reached, "%s%s", reached.length ? "/" : "", *name);
		if (parent_changed && may_have_moved(host_changes, reached.data, &status))
			return true;
	}
	return is_recent(host_changes, &status);
}

void host_changes_free(struct host_changes *host_changes)
{
	for (size_t i = 0; i < host_changes->snapshot_count; i++) {
		free(host_changes->snapshots[i].path);
		buffer_cleanup(&host_changes->snapshots[i].names);
	}
	free(host_changes);
}
