/* Tells when a name on the way to one of a set of paths comes or goes. */
#pragma once

#include <stdbool.h>

#include "base/error.h"

/* Both are borrowed. */
struct notify_path {
	int top; /* a directory */
	const char *path;
	bool content; /* also tells when the file is written, or any name in the directory changes
		       */
};

struct notify_paths {
	VEC(struct notify_path) list;
};

struct notify_name {
	int watch;  /* inotify's number for the directory */
	char *name; /* "" stands for all that happens there */
};

struct notify {
	int fd;                        /* readable when there may be news; or -1 */
	bool by_name;                  /* it is an inotify descriptor, and no signalfd */
	unsigned wakeups;              /* without names */
	VEC(int) directories;          /* watched without names */
	VEC(struct notify_name) names; /* sorted */
};

#define NOTIFY_NONE ((struct notify){ .fd = -1 })

/*
 * From now on watches these paths, as far as they exist, and no others. Call it again after news.
 * Paths that share directories should be next to each other.
 */
int notify_watch(struct notify *notify, const struct notify_paths *paths, enum error_code code,
		 struct error *error);
/* Returns whether there was news, and forgets it. */
bool notify_take(struct notify *notify);
void notify_cleanup(struct notify *notify);
void notify_paths_cleanup(struct notify_paths *paths);
