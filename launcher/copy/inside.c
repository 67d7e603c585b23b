#include "launcher/copy/inside.h"

#include <linux/openat2.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/fd.h"
#include "base/path.h"
#include "launcher/tree/pseudo-fs.h"

int inside_open(const struct inside *inside, const char *path, struct stat *status)
{
	/* Not cleaned: after a link, ".." is not the parent by its spelling. */
	AUTO(string)
	char *whole = xasprintf("%s/%s", path[0] == '/' ? "" : inside->directory, path);
	AUTO(fd) int fd = fd_open_in_root(inside->root, whole, O_PATH);
	int is_pseudo = fd < 0 ? -1 : pseudo_fs_holds(fd);

	if (is_pseudo > 0)
		errno = INSIDE_PSEUDO_FS;
	return is_pseudo != 0 || fstat(fd, status) < 0 ? -1 : fd_steal(&fd);
}

int inside_open_parent(const struct inside *inside, const char *path)
{
	AUTO(string) char *parent = xasprintf("%.*s.", (int)(path_name(path) - path), path);
	struct stat status;

	return inside_open(inside, parent, &status);
}

void inside_remove(const struct inside *inside, const char *path, dev_t device, ino_t inode)
{
	const char *name = path_name(path);
	AUTO(fd) int parent = inside_open_parent(inside, path);
	struct open_how how = { .flags = O_PATH | O_NOFOLLOW | O_CLOEXEC,
				.resolve = RESOLVE_NO_XDEV };
	AUTO(fd)
	int fd = parent < 0 ? -1 : (int)syscall(SYS_openat2, parent, name, &how, sizeof(how));
	struct stat status;

	/* The sandbox can't rename a mount point, so none can take the name after this check. */
	if (fd >= 0 && fstat(fd, &status) == 0 && status.st_dev == device && status.st_ino == inode)
		unlinkat(parent, name, S_ISDIR(status.st_mode) ? AT_REMOVEDIR : 0);
}

char *inside_shown(const struct inside *inside, const char *path)
{
	return xasprintf("%s:%s", inside->name, path);
}

const char *inside_error_text(int number)
{
	return number == INSIDE_PSEUDO_FS ? "It is on a file system of the kernel's"
					  : strerror(number);
}
