#include "launcher/tree/pseudo-fs.h"

#include <linux/magic.h>
#include <stdint.h>
#include <sys/vfs.h>

#include "base/memory.h"

/* Not in linux/magic.h. */
enum {
	CONFIGFS_TYPE = 0x62656570,
	FUSECTL_TYPE = 0x65735543,
	MQUEUE_TYPE = 0x19800202,
};

static const uint32_t types[] = {
	PROC_SUPER_MAGIC,     SYSFS_MAGIC,    DEVPTS_SUPER_MAGIC, CGROUP_SUPER_MAGIC,
	CGROUP2_SUPER_MAGIC,  DEBUGFS_MAGIC,  TRACEFS_MAGIC,      SECURITYFS_MAGIC,
	SELINUX_MAGIC,        SMACK_MAGIC,    AAFS_MAGIC,         BPF_FS_MAGIC,
	PSTOREFS_MAGIC,       EFIVARFS_MAGIC, BINFMTFS_MAGIC,     NSFS_MAGIC,
	RDTGROUP_SUPER_MAGIC, CONFIGFS_TYPE,  FUSECTL_TYPE,       MQUEUE_TYPE,
};

int pseudo_fs_holds(int fd)
{
	struct statfs status;

	if (fstatfs(fd, &status) < 0)
		return -1;
	for (size_t i = 0; i < ARRAY_SIZE(types); i++)
		if ((uint32_t)status.f_type == types[i])
			return 1;
	return 0;
}
