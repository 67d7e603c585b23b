#include "launcher/tree/fault.h"

#include <string.h>

#include "base/text.h"

int fault_errno(const char *verb, const char *path, struct error *error)
{
	if (errno == ENOENT || errno == ENOTDIR || errno == ELOOP || errno == ESTALE ||
	    errno == ENXIO) {
		error_set(error, ERROR_SOURCE_CHANGED, "changed while it was being read: %s", path);
		error_path(error, path);
		return error_hint(error, "stop what writes there, and try again");
	}
	error_errno(error, errno == EACCES ? ERROR_SOURCE_UNAVAILABLE : ERROR_IO, "can't %s %s",
		    verb, path);
	return error_path(error, path);
}

int fault_mismatch(const char *path, const char *expected, const char *actual, struct error *error)
{
	error_set(error, ERROR_DIGEST_MISMATCH, "%s has other content: expected %s, found %s", path,
		  expected, actual);
	return error_path(error, path);
}

char *fault_path(const char *top, const char *path)
{
	if (strcmp(path, ".") == 0)
		return xstrdup(top);
	if (strcmp(top, ".") == 0)
		return xstrdup(path);
	return xasprintf("%s%s%s", top, text_ends_with(top, "/") ? "" : "/", path);
}
