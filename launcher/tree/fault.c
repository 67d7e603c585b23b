#include "launcher/tree/fault.h"

int fault_changed(const char *path, struct error *error)
{
	error_set(error, ERROR_SOURCE_CHANGED, "changed while it was being read: %s", path);
	error_path(error, path);
	return error_hint(error, "stop what writes there, and try again");
}

int fault_errno(const char *verb, const char *path, struct error *error)
{
	if (errno == ENOENT || errno == ENOTDIR || errno == ELOOP || errno == ESTALE)
		return fault_changed(path, error);
	error_errno(error, errno == EACCES ? ERROR_SOURCE_UNAVAILABLE : ERROR_IO, "can't %s %s",
		    verb, path);
	return error_path(error, path);
}

int fault_write(const char *path, struct error *error)
{
	error_errno(error, ERROR_IO, "can't write %s", path);
	return error_path(error, path);
}
