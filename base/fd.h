/* Descriptors. Every one made here is close-on-exec. A failure is -1 or NULL, with errno. */
#pragma once

#include <dirent.h>
#include <fcntl.h>
#include <stdbool.h>
#include <sys/resource.h>
#include <sys/stat.h>

#include "base/buffer.h"

/* For AUTO(fd): closes *fd unless it is negative, sets it to -1, and keeps errno. */
void fd_cleanup(int *fd);
/* Moves a descriptor out of a variable that owns it. */
int fd_steal(int *fd);
int fd_duplicate(int fd);
/* Closes each descriptor from `first` on that is not in `kept`, where a negative one is none. */
int fd_close_others(int first, const int *kept, size_t count);
/* Raises the limit on open files to the hard one. Returns it as it was. */
struct rlimit fd_raise_limit(void);

/*
 * Opens `path` with no symlink in any component (ELOOP). O_PATH | O_NOFOLLOW opens a final link
 * itself. A relative path can't leave `directory`, unless that is AT_FDCWD.
 */
int fd_open(int directory, const char *path, int flags);
/* Opens `path` as if `root` were "/": its links and ".." stay inside. No magic link is followed. */
int fd_open_in_root(int root, const char *path, int flags);
/* As fd_open(), with O_CREAT | O_EXCL. */
int fd_create(int directory, const char *path, int flags, mode_t mode);
/* Opens the very file that `fd` holds once more, as when an O_PATH descriptor is to be read. */
int fd_reopen(int fd, int flags);
/* Opens a regular file for reading, found as by fd_open(). Any other type is EINVAL, unopened. */
int fd_open_file(int directory, const char *path);
/* Opens the directory `path` for reading as fd_open() would, making what is missing of it. */
int fd_make_directories(int directory, const char *path, mode_t mode);

/* Unlike fchmod(), it takes an O_PATH descriptor. */
int fd_chmod(int fd, mode_t mode);
/* The file's present path. The caller frees it. */
char *fd_path(int fd);
/* The text of the symlink `name`; "" names `directory` itself. The caller frees it. */
char *fd_read_link(int directory, const char *name);
/* As fstat(), but a FUSE mount whose server is gone gives what the kernel last knew of it. */
int fd_stat(int fd, struct stat *status);
bool fd_same_file(const struct stat *one, const struct stat *other);

int fd_write_all(int fd, const void *bytes, size_t length);
/* Appends all that `fd` holds; EFBIG when that is more than `limit` bytes. */
int fd_read_all(int fd, size_t limit, struct buffer *buffer);
/* The same for what fd_open_file() opens. */
int fd_read_file(int directory, const char *path, size_t limit, struct buffer *buffer);
/* An anonymous file that holds `bytes`, positioned at its start. */
int fd_from_bytes(const void *bytes, size_t length);

/* Reads a directory that is open for reading. Zero all but `fd` to start. */
struct fd_entries {
	int fd;
	ssize_t at;
	ssize_t length; /* negative after a failure */
	_Alignas(struct dirent64) char chunk[16384];
};

/* The next entry other than "." and "..", in no order, or NULL. */
const struct dirent64 *fd_entries_next(struct fd_entries *entries);
/* Adds the names in a directory, without "." and "..", sorted by byte. */
int fd_list(int directory, struct strings *names);
