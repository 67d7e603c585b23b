/* The watched paths that came to exist. With no placeholder allowed, they can't be prevented. */
#pragma once

#include "launcher/mount/sources.h"

/* Empty when zeroed. */
struct created_paths {
	struct strings paths;
	struct strings notices; /* a sentence on each */
};

/* Adds the path, once, and a sentence of the path and `predicate`. */
void created_paths_note(struct created_paths *created, const char *path, const char *predicate);
/* Renames each one that must not exist. */
int created_paths_block(struct created_paths *created, const struct sources *sources,
			struct error *error);
int created_paths_block_one(struct created_paths *created, const struct sources *sources,
			    const char *path, struct error *error);
/* Takes note of the others. */
void created_paths_notice(struct created_paths *created, const struct sources *sources);
void created_paths_cleanup(struct created_paths *created);
