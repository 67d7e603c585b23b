#include "launcher/mount/reopen.h"

#include <linux/mount.h>
#include <linux/nsfs.h>
#include <sched.h>
#include <signal.h>
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/fd.h"
#include "base/loop.h"
#include "base/message.h"
#include "base/path.h"
#include "base/process.h"
#include "launcher/mount/detached.h"

/* All that it opens ends with the process. */
static int open_inside(int mount_namespace, const char *path)
{
	struct mount_attr writable = { .attr_clr = MOUNT_ATTR_RDONLY };
	AUTO(string) char *parent = path_parent(path);
	int owner = ioctl(mount_namespace, NS_GET_USERNS);

	if (owner < 0 || setns(owner, CLONE_NEWUSER) < 0 || setns(mount_namespace, CLONE_NEWNS) < 0)
		return -1;

	int directory = fd_open(AT_FDCWD, parent, O_PATH | O_DIRECTORY);
	int clone = directory < 0 ? -1 : detached_clone(directory, OP_REBIND);

	if (clone < 0 ||
	    syscall(SYS_mount_setattr, clone, "", AT_EMPTY_PATH, &writable, sizeof(writable)) < 0)
		return -1;
	return fd_open(clone, path_name(path), O_WRONLY);
}

int reopen_for_writing(int mount_namespace, const char *path, uint64_t deadline)
{
	int ends[2];
	int file = -1;

	if (mount_namespace < 0 || socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) < 0)
		return -1;

	AUTO(fd) int ours = ends[0];
	pid_t pid = fork();

	if (pid == 0)
		_exit(message_send(ends[1], "", 1, (int[]){ open_inside(mount_namespace, path) },
				   1) < 0);
	close(ends[1]);
	if (pid < 0)
		return -1;
	if (loop_poll(&(struct pollfd){ .fd = ours, .events = POLLIN }, 1, deadline) > 0)
		message_receive(ours, &(char){ 0 }, 1, &file, 1, NULL);
	kill(pid, SIGKILL);
	process_wait(pid);
	return file;
}
