/* Results copied out of a tree that a sandbox wrote. */
#pragma once

#include <stdint.h>

#include "base/buffer.h"
#include "base/error.h"

struct collected_file {
	char *path; /* from the top of both trees */
	uint64_t size;
	char *digest;
};

/* Empty when zeroed. */
struct collected {
	VEC(struct collected_file) files;
	struct strings missing; /* the paths that were not there, which is no fault */
};

/*
 * Copies `paths` (at least one), files or trees, from the directory `source` into a new owner-only
 * directory, `name` in `parent`, which appears whole or not at all. Links, special files,
 * unreadable entries and more than the default limits are refused, as by freeze. Nothing is synced.
 */
int collect_paths(int source, const char *shown, const struct strings *paths, int parent,
		  const char *name, const char *shown_destination, struct collected *collected,
		  struct error *error);
void collected_cleanup(struct collected *collected);
