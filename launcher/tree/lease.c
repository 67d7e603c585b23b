#include "launcher/tree/lease.h"

#include <fcntl.h>
#include <linux/magic.h>
#include <signal.h>
#include <stdint.h>
#include <sys/vfs.h>

/*
 * Not tmpfs, where a page that was first read through a mapping is written unnoticed; nor an
 * overlay, whose leases don't see the mappings of its layers.
 */
bool lease_is_local(int fd)
{
	struct statfs status;

	if (fstatfs(fd, &status) < 0)
		return false;

	uint32_t type = (uint32_t)status.f_type;

	return type == EXT4_SUPER_MAGIC || type == XFS_SUPER_MAGIC || type == BTRFS_SUPER_MAGIC ||
	       type == F2FS_SUPER_MAGIC;
}

bool lease_take(int fd)
{
	/* A waiting writer is announced by a signal. SIGIO would kill, and this one is ignored. */
	return fcntl(fd, F_SETSIG, SIGWINCH) == 0 && fcntl(fd, F_SETLEASE, F_RDLCK) == 0;
}
