/* Results copied out of a tree that a sandbox wrote. */
#pragma once

#include <stdint.h>

#include "launcher/tree/listing.h"
#include "launcher/tree/omission.h"

struct collected_file {
	char *path; /* from the top of both trees */
	uint64_t size;
	char *digest;
};

/* Empty when zeroed. */
struct collected {
	VEC(struct collected_file) files;
	struct omissions omissions; /* with the paths that were not there */
};

/*
 * Copies `paths` (at least one), files or trees, from the directory `source` into a new owner-only
 * directory, which appears whole or not at all. Links, special files, unreadable entries and files
 * that would take the total over `max_size`, or over freeze's, are left out. Nothing is synced.
 */
int collect_paths(struct place source, const struct strings *paths, uint64_t max_size,
		  struct place destination, struct collected *collected, struct error *error);
void collected_cleanup(struct collected *collected);
