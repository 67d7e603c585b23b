/* The faults that all work on trees shares. Each has the path, keeps errno and returns -1. */
#pragma once

#include "base/error.h"

/* "can't VERB PATH", for an entry that was there a moment ago: source-changed if errno says so. */
int fault_errno(const char *verb, const char *path, struct error *error);
/* digest-mismatch, with both digests. */
int fault_mismatch(const char *path, const char *expected, const char *actual, struct error *error);

/* For messages: `path`, relative or ".", below `top` as it was given. The caller frees it. */
char *fault_path(const char *top, const char *path);

/* "can't write PATH": io-error. */
static inline int fault_write(const char *path, struct error *error)
{
	error_errno(error, ERROR_IO, "can't write %s", path);
	return error_path(error, path);
}
