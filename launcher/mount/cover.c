#include "launcher/mount/cover.h"

#include <linux/mount.h>
#include <linux/nsfs.h>
#include <sched.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/fd.h"
#include "base/process.h"

static const unsigned closed = MOUNT_ATTR_RDONLY | MOUNT_ATTR_NODEV | MOUNT_ATTR_NOSUID;

static int restrict_mount(int mount, unsigned attributes)
{
	struct mount_attr change = { .attr_set = attributes };

	return (int)syscall(SYS_mount_setattr, mount, "", AT_EMPTY_PATH | AT_RECURSIVE, &change,
			    sizeof(change));
}

/* The mount is complete before it is attached, so it is never there and yet writable. */
static int detached_bind(int source, unsigned attributes)
{
	const unsigned flags = OPEN_TREE_CLONE | AT_EMPTY_PATH | AT_RECURSIVE;
	AUTO(fd) int mount = (int)syscall(SYS_open_tree, source, "", flags);

	if (mount < 0 || (attributes && restrict_mount(mount, attributes) < 0))
		return -1;
	return fd_steal(&mount);
}

static int detached_tmpfs(unsigned attributes)
{
	AUTO(fd) int context = (int)syscall(SYS_fsopen, "tmpfs", 0);

	if (context < 0 ||
	    syscall(SYS_fsconfig, context, FSCONFIG_SET_STRING, "mode", "755", 0) < 0 ||
	    syscall(SYS_fsconfig, context, FSCONFIG_CMD_CREATE, NULL, NULL, 0) < 0)
		return -1;
	return (int)syscall(SYS_fsmount, context, 0, attributes);
}

static int detached_mount(enum cover_kind kind, int target, mode_t type)
{
	if (S_ISLNK(type) && kind != COVER_LINK) {
		errno = ELOOP;
		return -1;
	}
	if (kind == COVER_ANCHOR || kind == COVER_LINK)
		return detached_bind(target, S_ISREG(type) ? closed : 0);
	if (kind == COVER_READ_ONLY)
		return detached_bind(target, closed);
	if (S_ISDIR(type))
		return detached_tmpfs(kind == COVER_TMPFS ? closed & ~(unsigned)MOUNT_ATTR_RDONLY
							  : closed);

	AUTO(fd) int null = fd_open(AT_FDCWD, "/dev/null", O_PATH);

	return null < 0 ? -1 : detached_bind(null, closed);
}

static int apply(const struct cover *cover)
{
	AUTO(fd) int target = fd_open(cover->top, cover->path, O_PATH | O_NOFOLLOW);
	struct stat status;

	if (target < 0 || fstat(target, &status) < 0)
		return -1;
	if (cover->kind == COVER_SEAL)
		return restrict_mount(target, MOUNT_ATTR_RDONLY);

	AUTO(fd) int mount = detached_mount(cover->kind, target, status.st_mode);

	if (mount < 0)
		return -1;
	return (int)syscall(SYS_move_mount, mount, "", target, "",
			    MOVE_MOUNT_F_EMPTY_PATH | MOVE_MOUNT_T_EMPTY_PATH);
}

/* What the child tells its parent of a failure. */
struct failure {
	size_t index;
	int number;
};

/* The user who made a user namespace has every capability in it, from outside. */
static struct failure apply_inside(const struct covers *covers, int mount_namespace)
{
	int owner = ioctl(mount_namespace, NS_GET_USERNS);

	if (owner < 0 || setns(owner, CLONE_NEWUSER) < 0 || setns(mount_namespace, CLONE_NEWNS) < 0)
		return (struct failure){ 0, errno };
	for (size_t i = 0; i < covers->list.count; i++)
		if (apply(&covers->list.items[i]) < 0 && errno != ENOENT)
			return (struct failure){ i, errno };
	return (struct failure){ 0, 0 };
}

static struct failure apply_in_child(const struct covers *covers, int mount_namespace)
{
	struct failure failure = { 0, ECHILD };
	int ends[2];

	if (pipe2(ends, O_CLOEXEC) < 0)
		return (struct failure){ 0, errno };

	AUTO(fd) int reading = ends[0];
	AUTO(fd) int writing = ends[1];
	pid_t child = fork();

	if (child < 0)
		return (struct failure){ 0, errno };
	if (child == 0) {
		failure = apply_inside(covers, mount_namespace);
		_exit(fd_write_all(writing, &failure, sizeof(failure)) < 0);
	}
	fd_cleanup(&writing);
	if (process_wait(child) != 0 || read(reading, &failure, sizeof(failure)) != sizeof(failure))
		return (struct failure){ 0, ECHILD };
	return failure;
}

int covers_apply(const struct covers *covers, int mount_namespace, enum error_code code,
		 struct error *error)
{
	if (covers->list.count == 0)
		return 0;

	struct failure failure = apply_in_child(covers, mount_namespace);
	const char *target = covers->list.items[failure.index].target;

	if (failure.number == 0)
		return 0;
	errno = failure.number;
	if (errno == ELOOP)
		error_set(error, code, "can't protect %s: a symlink has taken its place", target);
	else
		error_errno(error, code, "can't protect %s", target);
	if (failure.number == ENOSYS)
		error_hint(error, "this takes Linux 5.12 or later");
	error_hint(error, "look at the path on the host, and run again");
	return error_path(error, target);
}

void covers_cleanup(struct covers *covers)
{
	free(covers->list.items);
}
