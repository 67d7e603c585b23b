#include "launcher/toolchain/etc-cache.h"

#include <linux/magic.h>
#include <stdio.h>
#include <string.h>
#include <sys/file.h>
#include <sys/vfs.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/fd.h"
#include "base/path.h"
#include "base/text.h"
#include "base/user.h"
#include "launcher/tree/remove.h"

enum {
	LARGEST_INDEX = 16 << 20,
	ZFS_MAGIC = 0x2fc12fc1,
};

static const char area_name[] = "etc-defaults";
/* Records that end in NUL: the tree's name, then "KIND STAMP PATH" for each entry. */
static const char index_name[] = "index";
static const char next_index_name[] = "index.new";

/* Nothing is synced, so what is older than the boot may have lost its content. */
static bool is_from_this_boot(const struct stat *status)
{
	struct timespec now, up;

	clock_gettime(CLOCK_REALTIME, &now);
	clock_gettime(CLOCK_BOOTTIME, &up);
	return status->st_mtime >= now.tv_sec - up.tv_sec;
}

static int parse_entries(const struct buffer *index, struct etc_entries *entries)
{
	char *record = index->data;

	while ((record += strlen(record) + 1) < index->data + index->length) {
		const char *stamp = strchr(record, ' ');
		const char *path = stamp ? strchr(++stamp, ' ') : NULL;

		if (!path || (record[0] != ETC_IGNORED && !text_starts_with(path, " /etc/")))
			return -1;
		VEC_PUSH(entries,
			 (struct etc_entry){ .kind = (enum etc_kind)record[0],
					     .stamp = xstrndup(stamp, (size_t)(path - stamp)),
					     .path = xstrdup(path + 1) });
	}
	return entries->count > 0 ? 0 : -1;
}

/* A sweep holds the lock alone, and may have been there first. */
static int lock_tree(int area, const char *name)
{
	AUTO(fd) int tree = fd_open(area, name, O_RDONLY | O_DIRECTORY);
	struct stat status;

	if (tree < 0 || flock(tree, LOCK_SH | LOCK_NB) < 0 ||
	    fstatat(area, name, &status, AT_SYMLINK_NOFOLLOW) < 0 || !is_from_this_boot(&status))
		return -1;
	return fd_steal(&tree);
}

int etc_cache_open(struct etc_entries *entries)
{
	AUTO(fd) int area = user_state_find(area_name);
	AUTO(fd) int file = area < 0 ? -1 : fd_open(area, index_name, O_RDONLY | O_NONBLOCK);
	AUTO(buffer) struct buffer index = { 0 };

	if (file < 0 || fd_read_all(file, LARGEST_INDEX, &index) < 0 || index.length == 0 ||
	    parse_entries(&index, entries) < 0)
		return -1;
	return lock_tree(area, index.data);
}

/* Machines that share a file system have an /etc each, and don't see each other's locks. */
static bool is_local(const char *path)
{
	static const uint32_t types[] = { BTRFS_SUPER_MAGIC, EXT4_SUPER_MAGIC,
					  F2FS_SUPER_MAGIC,  OVERLAYFS_SUPER_MAGIC,
					  TMPFS_MAGIC,       XFS_SUPER_MAGIC,
					  ZFS_MAGIC };
	struct statfs status;

	if (statfs(path, &status) < 0)
		return false;
	for (size_t i = 0; i < ARRAY_SIZE(types); i++)
		if ((uint32_t)status.f_type == types[i])
			return true;
	return false;
}

/* Nobody asked for a cache, so it makes no home, and nothing in another's, as under "sudo -E". */
static bool may_store(const char *home)
{
	AUTO(string) char *path = user_state_directory();
	struct stat status;

	while (path && stat(path, &status) < 0) {
		AUTO(string) char *missing = path;

		path = errno != ENOENT || (home && strcmp(missing, home) == 0)
			       ? NULL
			       : path_parent(missing);
	}
	return path && status.st_uid == geteuid() && is_local(path);
}

static int write_file(int directory, const char *name, const struct buffer *content,
		      const struct stat *status)
{
	AUTO(fd)
	int file = fd_create(directory, name, O_WRONLY, (status->st_mode & 0755) | S_IRUSR);

	if (file < 0 || fd_write_all(file, content->data, content->length) < 0)
		return -1;
	/* Python compares it with the time in its compiled files. */
	return futimens(file, (struct timespec[]){ status->st_mtim, status->st_mtim });
}

static int write_entry(int tree, const struct etc_entry *entry)
{
	const char *name = path_below(entry->path, "/etc");

	switch (entry->kind) {
	case ETC_DIRECTORY:
		return mkdirat(tree, name, 0755);
	case ETC_FILE:
		return write_file(tree, name, &entry->content, &entry->status);
	case ETC_LINK:
	case ETC_WITHHELD:
		return symlinkat(entry->content.data, tree, name);
	default:
		return 0;
	}
}

static int publish(int area, const char *name, const struct etc_entries *entries)
{
	AUTO(fd) int tree = mkdirat(area, name, 0755) < 0 ? -1 : lock_tree(area, name);
	AUTO(buffer) struct buffer index = { 0 };

	if (tree < 0)
		return -1;
	buffer_append(&index, name, strlen(name) + 1);
	VEC_EACH (entry, entries) {
		if (write_entry(tree, entry) < 0)
			return -1;
		buffer_printf(&index, "%c %s %s", entry->kind, entry->stamp, entry->path);
		buffer_append(&index, "", 1);
	}
	unlinkat(area, next_index_name, 0);

	AUTO(fd) int file = fd_create(area, next_index_name, O_WRONLY, 0600);

	if (file < 0 || fd_write_all(file, index.data, index.length) < 0 ||
	    renameat(area, next_index_name, area, index_name) < 0)
		return -1;
	return fd_steal(&tree);
}

static void sweep(int area)
{
	AUTO(error) struct error tried_again_next_time = { 0 };
	AUTO(strings) struct strings names = { 0 };

	fd_list(area, &names);
	VEC_EACH (name, &names) {
		AUTO(fd) int tree = fd_open(area, *name, O_RDONLY | O_DIRECTORY);

		if (tree >= 0 && flock(tree, LOCK_EX | LOCK_NB) == 0)
			tree_remove(area, *name, &tried_again_next_time);
	}
}

int etc_cache_store(const struct etc_entries *entries, const char *home)
{
	AUTO(error) struct error done_without = { 0 };
	AUTO(fd) int area = may_store(home) ? user_state_open(area_name, &done_without) : -1;
	AUTO(string) char *name = xasprintf("%jx-%x", (uintmax_t)clock_now(), (unsigned)getpid());

	if (area < 0 || flock(area, LOCK_EX | LOCK_NB) < 0)
		return -1;

	int tree = publish(area, name, entries);

	/* No index may name a tree that is half removed. */
	if (tree >= 0 || unlinkat(area, index_name, 0) == 0 || errno == ENOENT)
		sweep(area);
	return tree;
}
