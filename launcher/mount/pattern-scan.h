/* Finds what patterns match below a directory, entering only where some pattern could. */
#pragma once

#include <stdint.h>

#include "base/error.h"
#include "launcher/mount/sources.h"
#include "policy/pattern.h"

/* What a pattern's "**" does at the scan's depth. */
enum scan_reach {
	SCAN_STOPS,
	SCAN_LOOKS_ON, /* for a while, and only to tell what is missed */
	SCAN_GOES_ON,
};

struct scan_pattern {
	struct pattern pattern;
	enum scan_reach reach;
	bool enters_node_modules;
	/* Whether a symlink that a component names outright is followed, or is itself the match. */
	bool follows_links;
	bool gave_up; /* set by the scan, along with SCAN_UNSEEN_DIRECTORY */
};

enum scan_finding {
	SCAN_MATCH,
	SCAN_LINK_ON_THE_WAY,
	/* The directory can't be read now, but a command could open it up, or guess its names. */
	SCAN_CLOSED_DIRECTORY,
	/* Of SCAN_LOOKS_ON: it would match; or, once for a pattern, the look ended before this. */
	SCAN_TOO_DEEP,
	SCAN_UNSEEN_DIRECTORY,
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
	/* Below its depth, the scan enters only what these could expose. NULL: everything. */
	const struct sources *sources;
	bool is_image; /* the top is the root for its links */
};

/*
 * Fills in `matches`. "**" goes `depth` directories down, and then as its pattern says; never into
 * .git, /proc or /sys. `top` is a canonical path, and `top_fd` holds it.
 */
int pattern_scan_run(struct pattern_scan *scan, int top_fd, const char *top, uint64_t depth,
		     struct error *error);
void pattern_scan_cleanup(struct pattern_scan *scan);
