#include "launcher/git/copy.h"

#include <errno.h>
#include <stdio.h>
#include <sys/sendfile.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/fd.h"
#include "base/signals.h"

enum {
	CHUNK = 16 << 20,
	COST_OF_FILE = 32 << 10,
};

/* Git passes over a name that ends so. */
static const char temporary[] = "pinwrap.lock";

static int write_copy(int source, const struct stat *status, int to)
{
	unlinkat(to, temporary, 0);

	AUTO(fd) int copy = fd_create(to, temporary, O_WRONLY, 0666);
	ssize_t count = copy < 0 ? -1 : 1;

	/* No further than the size that was charged: the file may still grow. */
	for (off_t offset = 0; count > 0 && offset < status->st_size;) {
		off_t left = status->st_size - offset;

		errno = EINTR;
		count = offset && signals_pending_fatal()
				? -1
				: sendfile(copy, source, &offset,
					   left < CHUNK ? (size_t)left : CHUNK);
	}
	return count < 0 ? -1
			 : futimens(copy, (struct timespec[]){ status->st_mtim, status->st_mtim });
}

int git_copy_file(int from, int to, const char *name, uint64_t *budget)
{
	AUTO(fd) int source = fd_open_file(from, name);
	struct stat status, there;

	if (source < 0 || fstat(source, &status) < 0)
		return errno == ENOENT || errno == EINVAL || errno == ELOOP ? 0 : -1;

	bool is_missing = fstatat(to, name, &there, AT_SYMLINK_NOFOLLOW) < 0;
	uint64_t cost = (uint64_t)status.st_size + COST_OF_FILE;

	if (!is_missing && clock_nanoseconds(there.st_mtim) >= clock_nanoseconds(status.st_mtim))
		return 0;
	if (cost > *budget) {
		errno = EFBIG;
		return -1;
	}
	*budget -= cost;
	if (write_copy(source, &status, to) == 0 && renameat(to, temporary, to, name) == 0)
		return is_missing;

	int cause = errno;

	unlinkat(to, temporary, 0);
	errno = cause;
	return -1;
}
