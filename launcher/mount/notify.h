/* Tells when a name appears in any directory on the way to a set of paths. */
#pragma once

#include <stdbool.h>
#include <sys/stat.h>

#include "base/error.h"

struct notify_directory {
	int fd;
	struct stat status;
};

struct notify {
	int fd; /* readable when there is news; -1 until the first path is added */
	VEC(struct notify_directory) directories;
};

#define NOTIFY_NONE ((struct notify){ .fd = -1 })

/* Watches as much of `path`, below the directory `top`, as exists. Add it again after news. */
int notify_add(struct notify *notify, int top, const char *path, enum error_code code,
	       struct error *error);
/* Returns whether there was news, and forgets it. */
bool notify_take(struct notify *notify);
void notify_cleanup(struct notify *notify);
