#include "launcher/limits/tmpfs.h"

#include <linux/magic.h>
#include <sys/sysmacros.h>
#include <sys/vfs.h>

#include "base/fd.h"
#include "launcher/limits/amount.h"

static uint64_t bytes_in(const struct statfs *system)
{
	return (system->f_blocks - system->f_bfree) * (uint64_t)system->f_bsize;
}

static uint64_t files_in(const struct statfs *system)
{
	return system->f_files - system->f_ffree;
}

int tmpfs_open(struct tmpfs *tmpfs, int root, const struct strings *targets, struct error *error)
{
	bool has_overlay = false;

	for (size_t i = 0; i < targets->count; i++) {
		const char *target = targets->items[i];
		AUTO(fd) int fd = fd_open(root, target + 1, O_PATH | O_DIRECTORY);
		struct statfs system;
		struct stat status;

		if (fd < 0 || fstatfs(fd, &system) < 0 || fstat(fd, &status) < 0)
			return error_errno(error, ERROR_SANDBOX_UNAVAILABLE,
					   "can't measure %s in the sandbox", target);
		if (system.f_type != TMPFS_MAGIC && system.f_type != OVERLAYFS_SUPER_MAGIC)
			continue;
		/* The changes of all overlays are on one tmpfs, which each shows. */
		if (system.f_type == OVERLAYFS_SUPER_MAGIC && has_overlay)
			continue;
		has_overlay |= system.f_type == OVERLAYFS_SUPER_MAGIC;
		VEC_PUSH(&tmpfs->mounts,
			 (struct tmpfs_mount){ fd_steal(&fd), status.st_dev, bytes_in(&system),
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
		use.bytes += amount_excess(bytes_in(&system), mount->initial_bytes);
		files += amount_excess(files_in(&system), mount->initial_files);
		use.full |= system.f_blocks > 0 && system.f_bfree == 0;
	}
	use.bytes += files * BYTES_PER_FILE;
	return use;
}

bool tmpfs_is_written_by(const struct tmpfs *tmpfs, int proc, pid_t pid)
{
	AUTO(string) char *path = xasprintf("%d/fd", pid);
	AUTO(fd) int fds = fd_open(proc, path, O_PATH | O_DIRECTORY);
	AUTO(strings) struct strings names = { 0 };

	fd_list(fds, &names);
	VEC_EACH (name, &names) {
		struct stat link;
		struct statx file;

		/* The link's mode tells how the file was opened. No server is asked about the file.
		 */
		if (fstatat(fds, *name, &link, AT_SYMLINK_NOFOLLOW) < 0 ||
		    !(link.st_mode & S_IWUSR) ||
		    statx(fds, *name, AT_STATX_DONT_SYNC, STATX_TYPE, &file) < 0 ||
		    !S_ISREG(file.stx_mode))
			continue;
		VEC_EACH (mount, &tmpfs->mounts)
			if (mount->device == makedev(file.stx_dev_major, file.stx_dev_minor))
				return true;
	}
	return false;
}

void tmpfs_cleanup(struct tmpfs *tmpfs)
{
	VEC_EACH (mount, &tmpfs->mounts)
		fd_cleanup(&mount->fd);
	free(tmpfs->mounts.items);
	*tmpfs = (struct tmpfs){ 0 };
}
