/* Finds what patterns match below a directory, entering only where some pattern could. */
#pragma once

#include <stdint.h>

#include "base/error.h"
#include "policy/pattern.h"

struct scan_pattern {
	struct pattern pattern;
	/* Whether a symlink that a component names outright is followed, or is itself the match. */
	bool follows_links;
};

enum scan_finding {
	SCAN_MATCH,
	SCAN_LINK_ON_THE_WAY,
	/* The directory can't be read now, but a command could open it up, or guess its names. */
	SCAN_CLOSED_DIRECTORY,
};

struct scan_match {
	size_t pattern; /* its index */
	char *path;     /* relative to the top */
	bool is_directory;
	enum scan_finding finding;
};

struct pattern_scan {
	VEC(struct scan_pattern) patterns;
	VEC(struct scan_match) matches;
};

/*
 * Fills in `matches`. "**" goes `depth` directories down, and not into .git, node_modules, /proc
 * or /sys. `top` is a canonical path, and `top_fd` holds it.
 */
int pattern_scan_run(struct pattern_scan *scan, int top_fd, const char *top, uint64_t depth,
		     struct error *error);
void pattern_scan_cleanup(struct pattern_scan *scan);
