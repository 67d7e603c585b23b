#include "launcher/report/destination.h"

#include "base/fd.h"
#include "base/path.h"

int destination_fault(const char *path, const char *what, struct error *error)
{
	if (errno == ELOOP) {
		error_set(error, ERROR_SOURCE_SYMLINK, "the path of %s goes through a symlink: %s",
			  what, path);
		error_hint(error, "name the place itself; \"realpath\" prints it");
	} else {
		error_errno(error, ERROR_IO, "can't write %s: %s", what, path);
		if (errno == ENOENT)
			error_hint(error, "make the directory that is to hold it");
	}
	return error_path(error, path);
}

int destination_open(const char *path, const char *what, struct stat *status, struct error *error)
{
	AUTO(string) char *parent = path_parent(path);
	AUTO(fd) int directory = fd_open(AT_FDCWD, parent, O_PATH | O_DIRECTORY);

	*status = (struct stat){ 0 };
	if (directory < 0 ||
	    (fstatat(directory, path_name(path), status, AT_SYMLINK_NOFOLLOW) < 0 &&
	     errno != ENOENT))
		return destination_fault(path, what, error);
	if (!S_ISLNK(status->st_mode))
		return fd_steal(&directory);
	errno = ELOOP;
	return destination_fault(path, what, error);
}
