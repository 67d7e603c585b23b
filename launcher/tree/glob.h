/* Finds the paths in a tree that a pattern names. */
#pragma once

#include "launcher/tree/listing.h"
#include "launcher/tree/omission.h"
#include "policy/pattern.h"

struct glob_request {
	struct place top;
	const struct pattern *pattern;
	uint64_t max_matches; /* more are limit-exceeded */
};

/*
 * Adds each match, but none inside another. Follows no link and stays out of the kernel's file
 * systems. A directory that could hold a match and can't be read is added to `omissions`, and so
 * is a link that the pattern spells out as a directory.
 */
int glob_expand(const struct glob_request *request, struct strings *matches,
		struct omissions *omissions, struct error *error);
