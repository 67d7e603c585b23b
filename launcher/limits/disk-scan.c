#include "launcher/limits/disk-scan.h"

#include <ctype.h>
#include <linux/magic.h>
#include <sys/vfs.h>

#include "launcher/limits/amount.h"
#include "launcher/tree/walk.h"

struct file {
	uint64_t inode;
	uint64_t blocks;
};

/* Of one layer. */
struct files {
	VEC(struct file) list;
};

static void files_cleanup(struct files *files)
{
	free(files->list.items);
}

static bool has_only_changed(const struct error *error)
{
	return error->faults.items[0].code == ERROR_SOURCE_CHANGED || errno == ENOENT ||
	       errno == ENOTDIR || errno == ELOOP;
}

static int add_tree(struct files *files, int layer)
{
	AUTO(walk) struct walk walk = walk_start(layer, "", "", WALK_STAT);

	for (;;) {
		AUTO(error) struct error error = { 0 };
		int result = walk_next(&walk, &error);

		if (result == 0)
			return 0;
		if (result > 0 && !walk.leaving) {
			VEC_PUSH(&files->list, (struct file){ walk.status.st_ino,
							      (uint64_t)walk.status.st_blocks });
			if (walk.type == S_IFDIR)
				result = walk_enter(&walk, &error);
		}
		if (result < 0 && !has_only_changed(&error))
			return -1;
	}
}

/* An overlay shows the figures of the file system that has its upper directory. */
static bool is_in_overlay_on(const struct statfs *disk, int fds, const char *name)
{
	AUTO(fd) int file = openat(fds, name, O_PATH | O_CLOEXEC);
	struct statfs system;

	return fstatfs(file, &system) == 0 && system.f_type == OVERLAYFS_SUPER_MAGIC &&
	       system.f_blocks == disk->f_blocks;
}

static void add_deleted(struct files *files, const struct statfs *disk, int proc, const char *pid)
{
	AUTO(string) char *path = xasprintf("%s/fd", pid);
	AUTO(fd) int fds = fd_open(proc, path, O_PATH | O_DIRECTORY);
	AUTO(strings) struct strings names = { 0 };

	fd_list(fds, &names);
	VEC_EACH (name, &names) {
		struct statx file;

		/* No server is asked about the file. */
		if (statx(fds, *name, AT_STATX_DONT_SYNC, STATX_BASIC_STATS, &file) == 0 &&
		    S_ISREG(file.stx_mode) && file.stx_nlink == 0 &&
		    is_in_overlay_on(disk, fds, *name))
			VEC_PUSH(&files->list, (struct file){ file.stx_ino, file.stx_blocks });
	}
}

static int compare_files(const void *one, const void *other)
{
	const struct file *a = one, *b = other;

	return (a->inode > b->inode) - (a->inode < b->inode);
}

static uint64_t add_up(struct files *files)
{
	uint64_t bytes = 0;

	if (files->list.count > 1)
		qsort(files->list.items, files->list.count, sizeof(struct file), compare_files);
	VEC_EACH (file, &files->list)
		if (file == files->list.items || file->inode != file[-1].inode)
			bytes += file->blocks * STAT_BLOCK + BYTES_PER_FILE;
	return bytes;
}

/* Whether an earlier layer is on the same disk, and so has had the deleted files of this one. */
static bool follows_its_like(const struct disk_layers *layers, const int *layer,
			     const struct statfs *disk)
{
	struct statfs other;

	for (const int *earlier = layers->items; earlier < layer; earlier++)
		if (fstatfs(*earlier, &other) == 0 && other.f_blocks == disk->f_blocks)
			return true;
	return false;
}

int disk_scan(const struct disk_layers *layers, int proc, uint64_t *bytes)
{
	AUTO(strings) struct strings pids = { 0 };

	*bytes = 0;
	if (fd_list(proc, &pids) < 0)
		return -1;
	VEC_EACH (layer, layers) {
		AUTO(files) struct files files = { 0 };
		struct statfs disk;

		if (fstatfs(*layer, &disk) < 0 || add_tree(&files, *layer) < 0)
			return -1;

		bool is_first = !follows_its_like(layers, layer, &disk);

		VEC_EACH (pid, &pids)
			if (is_first && isdigit((unsigned char)**pid))
				add_deleted(&files, &disk, proc, *pid);
		*bytes += add_up(&files);
	}
	return 0;
}
