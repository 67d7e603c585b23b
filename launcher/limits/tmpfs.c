#include "launcher/limits/tmpfs.h"

#include <linux/magic.h>
#include <sys/vfs.h>

#include "base/fd.h"

enum {
	BYTES_PER_FILE = 1024 /* an inode and its name, as tmpfs itself reckons them */
};

static uint64_t bytes_in(const struct statfs *system)
{
	return (system->f_blocks - system->f_bfree) * (uint64_t)system->f_bsize;
}

static uint64_t files_in(const struct statfs *system)
{
	return system->f_files - system->f_ffree;
}

static uint64_t growth(uint64_t now, uint64_t initial)
{
	return now > initial ? now - initial : 0;
}

int tmpfs_open(struct tmpfs *tmpfs, int root, const struct strings *targets, struct error *error)
{
	bool has_overlay = false;

	for (size_t i = 0; i < targets->count; i++) {
		const char *target = targets->items[i];
		AUTO(fd) int fd = fd_open(root, target + 1, O_PATH | O_DIRECTORY);
		struct statfs system;

		if (fd < 0 || fstatfs(fd, &system) < 0)
			return error_errno(error, ERROR_SANDBOX_UNAVAILABLE,
					   "can't measure %s in the sandbox", target);
		if (system.f_type != TMPFS_MAGIC && system.f_type != OVERLAYFS_SUPER_MAGIC)
			continue;
		/* The changes of all overlays are on one tmpfs, which each shows. */
		if (system.f_type == OVERLAYFS_SUPER_MAGIC && has_overlay)
			continue;
		has_overlay |= system.f_type == OVERLAYFS_SUPER_MAGIC;
		VEC_PUSH(&tmpfs->mounts, (struct tmpfs_mount){ fd_steal(&fd), bytes_in(&system),
							       files_in(&system) });
	}
	return 0;
}

struct tmpfs_use tmpfs_measure(const struct tmpfs *tmpfs)
{
	struct tmpfs_use use = { 0 };
	uint64_t files = 0;

	VEC_EACH (mount, &tmpfs->mounts) {
		struct statfs system;

		if (fstatfs(mount->fd, &system) < 0)
			continue;
		use.bytes += growth(bytes_in(&system), mount->initial_bytes);
		files += growth(files_in(&system), mount->initial_files);
		use.full |= system.f_blocks > 0 && system.f_bfree == 0;
	}
	use.bytes += files * BYTES_PER_FILE;
	return use;
}

void tmpfs_cleanup(struct tmpfs *tmpfs)
{
	VEC_EACH (mount, &tmpfs->mounts)
		fd_cleanup(&mount->fd);
	free(tmpfs->mounts.items);
	*tmpfs = (struct tmpfs){ 0 };
}
