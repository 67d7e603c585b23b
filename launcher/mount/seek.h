/* Finds what patterns match below a directory, entering only where some pattern could. */
#pragma once

#include <stdint.h>

#include "base/error.h"
#include "policy/pattern.h"

struct seek_pattern {
	struct pattern pattern;
	/* Whether a symlink that a component names outright is followed, or is itself the match. */
	bool follows_links;
};

enum seek_finding {
	SEEK_MATCH,
	SEEK_LINK_ON_THE_WAY,
	/* The directory can't be read now, but a command could open it up, or guess its names. */
	SEEK_CLOSED_DIRECTORY,
};

struct seek_match {
	size_t pattern; /* its index */
	char *path;     /* relative to the top */
	bool is_directory;
	enum seek_finding finding;
};

struct seek {
	VEC(struct seek_pattern) patterns;
	VEC(struct seek_match) matches;
};

/*
 * Fills in `matches`. "**" goes `depth` directories down, and not into .git, node_modules, /proc
 * or /sys. `top` is a canonical path, and `top_fd` holds it.
 */
int seek_run(struct seek *seek, int top_fd, const char *top, uint64_t depth, struct error *error);
void seek_cleanup(struct seek *seek);
