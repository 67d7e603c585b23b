#include "launcher/exec/input.h"

#include <linux/mount.h>
#include <sched.h>
#include <signal.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/fd.h"
#include "base/process.h"

/* Runs with a mount namespace of its own and the parent's descriptors. Fills in `slot`. */
static int mount_view(const char *path, int slot)
{
	struct mount_attr attributes = { .attr_set = MOUNT_ATTR_RDONLY | MOUNT_ATTR_NOSUID };
	const unsigned flags = OPEN_TREE_CLONE | OPEN_TREE_CLOEXEC | AT_SYMLINK_NOFOLLOW;
	AUTO(fd) int tree = (int)syscall(SYS_open_tree, AT_FDCWD, path, flags);
	struct stat wanted, found;

	if (tree < 0 || fstat(slot, &wanted) < 0 || fstat(tree, &found) < 0 ||
	    !fd_same_file(&wanted, &found) ||
	    syscall(SYS_mount_setattr, tree, "", AT_EMPTY_PATH, &attributes, sizeof(attributes)) <
		    0)
		return -1;

	AUTO(fd) int view = fd_reopen(tree, O_RDONLY);

	return view < 0 || dup3(view, slot, O_CLOEXEC) < 0 ? -1 : 0;
}

int input_open_view(int fd)
{
	AUTO(string) char *path = fd_path(fd);
	AUTO(fd) int slot = fd_duplicate(fd);

	if (!path || slot < 0)
		return -1;

	pid_t pid = (pid_t)syscall(SYS_clone, CLONE_NEWUSER | CLONE_NEWNS | CLONE_FILES | SIGCHLD,
				   NULL, NULL, NULL, NULL);

	if (pid == 0)
		_exit(mount_view(path, slot) < 0);
	return pid > 0 && process_wait(pid) == 0 ? fd_steal(&slot) : -1;
}
