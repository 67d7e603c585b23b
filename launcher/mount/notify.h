/* Tells when something new appears under any of a set of paths, or under a name above one. */
#pragma once

#include <stdbool.h>

#include "base/error.h"

struct notify_name {
	int watch;
	char *name;
};

struct notify {
	int fd; /* readable when there is news; -1 until the first path is added */
	VEC(struct notify_name) names;
};

#define NOTIFY_NONE ((struct notify){ .fd = -1 })

/* Watches as much of `path`, below the directory `top`, as exists. Add it again after news. */
int notify_add(struct notify *notify, int top, const char *path, enum error_code code,
	       struct error *error);
/* Takes a batch of events, and says whether any concerned a path. */
bool notify_take(struct notify *notify);
void notify_cleanup(struct notify *notify);
