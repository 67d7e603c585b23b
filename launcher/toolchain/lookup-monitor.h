/*
 * Tells afterwards whether the command looked for a tool that may be shadowed, or for a file that
 * was withheld from /etc or the home. Each has a dangling symlink on its way: the lookup passes
 * over it as if nothing were there, and the kernel updates the link's access time. It is advice,
 * which a command can suppress.
 */
#pragma once

#include "launcher/mount/sources.h"

/* Access times need a writable mount, and nearly every sandbox has this one. It goes on PATH. */
#define LOOKUP_MONITOR_DIRECTORY "/dev/shm/.pinwrap"

/* Empty when zeroed. */
struct lookups {
	struct strings tools; /* names */
	struct strings files; /* paths */
};

/* Whether the directory would be the sandbox's own. If not, nothing may be monitored. */
bool lookup_monitor_has_place(const struct sources *sources);
/* The text for a link that stands where the file `path` would. The caller frees it. */
char *lookup_monitor_link_for(const char *path);

/* Makes the links below `root`, the sandbox's, before the command starts. */
int lookup_monitor_start(const struct lookups *monitored, int root, struct error *error);
/* Adds those that were looked for since the last call. */
void lookup_monitor_take(const struct lookups *monitored, int root, struct lookups *seen);
void lookups_cleanup(struct lookups *lookups);
