#include "base/fd.h"

#include <errno.h>
#include <limits.h>
#include <linux/openat2.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/sysmacros.h>
#include <unistd.h>

void fd_cleanup(int *fd)
{
	int saved = errno;

	if (*fd >= 0)
		close(*fd);
	*fd = -1;
	errno = saved;
}

int fd_steal(int *fd)
{
	int stolen = *fd;

	*fd = -1;
	return stolen;
}

int fd_duplicate(int fd)
{
	return fcntl(fd, F_DUPFD_CLOEXEC, 3);
}

int fd_close_others(int first, const int *kept, size_t count)
{
	for (;;) {
		int next = INT_MAX;

		for (size_t i = 0; i < count; i++)
			if (kept[i] >= first && kept[i] < next)
				next = kept[i];
		if (next > first && close_range((unsigned)first, (unsigned)next - 1, 0) < 0)
			return -1;
		if (next == INT_MAX)
			return 0;
		first = next + 1;
	}
}

static int open_without_links(int directory, const char *path, int flags, mode_t mode)
{
	struct open_how how = {
		.flags = (unsigned)(flags | O_CLOEXEC),
		.mode = mode,
		.resolve = RESOLVE_NO_SYMLINKS,
	};

	if (directory != AT_FDCWD && path[0] != '/')
		how.resolve |= RESOLVE_BENEATH;
	return (int)syscall(SYS_openat2, directory, path, &how, sizeof(how));
}

struct rlimit fd_raise_limit(void)
{
	struct rlimit files = { 0 };

	getrlimit(RLIMIT_NOFILE, &files);
	setrlimit(RLIMIT_NOFILE, &(struct rlimit){ files.rlim_max, files.rlim_max });
	return files;
}

int fd_open(int directory, const char *path, int flags)
{
	return open_without_links(directory, path, flags, 0);
}

int fd_open_in_root(int root, const char *path, int flags)
{
	const int max_tries = 1000;
	struct open_how how = { .flags = (unsigned)(flags | O_CLOEXEC),
				.resolve = RESOLVE_IN_ROOT | RESOLVE_NO_MAGICLINKS };
	int tries = 0;
	int fd;

	/* A rename anywhere on the machine makes the kernel doubt a "..". */
	do
		fd = (int)syscall(SYS_openat2, root, path, &how, sizeof(how));
	while (fd < 0 && errno == EAGAIN && ++tries < max_tries);
	return fd;
}

int fd_create(int directory, const char *path, int flags, mode_t mode)
{
	return open_without_links(directory, path, flags | O_CREAT | O_EXCL, mode);
}

int fd_reopen(int fd, int flags)
{
	char link[32];

	snprintf(link, sizeof(link), "/proc/self/fd/%d", fd);
	return open(link, flags | O_CLOEXEC);
}

int fd_make_directories(int directory, const char *path, mode_t mode)
{
	int existing = fd_open(directory, path, O_RDONLY | O_DIRECTORY);

	if (existing >= 0 || errno != ENOENT)
		return existing;

	AUTO(strings) struct strings names = { 0 };
	AUTO(fd) int parent = fd_open(directory, path[0] == '/' ? "/" : ".", O_PATH);

	strings_split(&names, path, "/");
	VEC_EACH (name, &names) {
		if (parent < 0 || (mkdirat(parent, *name, mode) < 0 && errno != EEXIST))
			return -1;
		int child = fd_open(parent, *name, O_PATH | O_DIRECTORY);

		fd_cleanup(&parent);
		parent = child;
	}
	return parent < 0 ? -1 : fd_open(parent, ".", O_RDONLY | O_DIRECTORY);
}

char *fd_read_link(int directory, const char *name)
{
	char text[PATH_MAX];
	ssize_t length = readlinkat(directory, name, text, sizeof(text));

	return length < 0 ? NULL : xstrndup(text, (size_t)length);
}

int fd_chmod(int fd, mode_t mode)
{
	AUTO(string) char *link = xasprintf("/proc/self/fd/%d", fd);

	return chmod(link, mode);
}

char *fd_path(int fd)
{
	AUTO(string) char *link = xasprintf("/proc/self/fd/%d", fd);

	return fd_read_link(AT_FDCWD, link);
}

int fd_stat(int fd, struct stat *status)
{
	struct statx known;

	if (fstat(fd, status) == 0)
		return 0;
	if (errno != ENOTCONN ||
	    statx(fd, "", AT_EMPTY_PATH | AT_STATX_DONT_SYNC, STATX_BASIC_STATS, &known) < 0)
		return -1;
	*status = (struct stat){ .st_dev = makedev(known.stx_dev_major, known.stx_dev_minor),
				 .st_ino = known.stx_ino,
				 .st_mode = known.stx_mode,
				 .st_uid = known.stx_uid,
				 .st_gid = known.stx_gid };
	return 0;
}

bool fd_same_file(const struct stat *one, const struct stat *other)
{
	return one->st_dev == other->st_dev && one->st_ino == other->st_ino;
}

int fd_write_all(int fd, const void *bytes, size_t length)
{
	for (const char *next = bytes; length > 0;) {
		ssize_t written = TEMP_FAILURE_RETRY(write(fd, next, length));

		if (written < 0)
			return -1;
		next += written;
		length -= (size_t)written;
	}
	return 0;
}

int fd_read_all(int fd, size_t limit, struct buffer *buffer)
{
	char chunk[16384];

	for (size_t total = 0;;) {
		ssize_t length = TEMP_FAILURE_RETRY(read(fd, chunk, sizeof(chunk)));

		if (length < 0)
			return -1;
		total += (size_t)length;
		if (total > limit) {
			errno = EFBIG;
			return -1;
		}
		buffer_append(buffer, chunk, (size_t)length);
		if (length == 0)
			return 0;
	}
}

int fd_open_file(int directory, const char *path)
{
	/* O_PATH, so that a FIFO planted here can't block the open. */
	AUTO(fd) int pinned = fd_open(directory, path, O_PATH);
	struct stat status;

	if (pinned < 0 || fstat(pinned, &status) < 0)
		return -1;
	if (!S_ISREG(status.st_mode)) {
		errno = EINVAL;
		return -1;
	}
	return fd_reopen(pinned, O_RDONLY);
}

int fd_read_file(int directory, const char *path, size_t limit, struct buffer *buffer)
{
	AUTO(fd) int file = fd_open_file(directory, path);

	return file < 0 ? -1 : fd_read_all(file, limit, buffer);
}

int fd_from_bytes(const void *bytes, size_t length)
{
	AUTO(fd) int fd = memfd_create("pinwrap", MFD_CLOEXEC);

	if (fd < 0 || fd_write_all(fd, bytes, length) < 0 || lseek(fd, 0, SEEK_SET) < 0)
		return -1;
	return fd_steal(&fd);
}

const struct dirent64 *fd_entries_next(struct fd_entries *entries)
{
	for (;;) {
		if (entries->at >= entries->length) {
			entries->at = 0;
			entries->length =
				getdents64(entries->fd, entries->chunk, sizeof(entries->chunk));
		}
		if (entries->length <= 0)
			return NULL;

		const struct dirent64 *entry =
			(const struct dirent64 *)(entries->chunk + entries->at);

		entries->at += entry->d_reclen;
		if (strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0)
			return entry;
	}
}

int fd_list(int directory, struct strings *names)
{
	AUTO(fd) int fd = fd_open(directory, ".", O_RDONLY | O_DIRECTORY);
	struct fd_entries entries = { .fd = fd };

	if (fd < 0)
		return -1;
	for (const struct dirent64 *entry; (entry = fd_entries_next(&entries));)
		strings_add(names, entry->d_name);
	strings_sort(names);
	return entries.length < 0 ? -1 : 0;
}
