/* Results copied out of the trees that a sandbox wrote. */
#pragma once

#include <stdint.h>

#include "launcher/tree/listing.h"
#include "launcher/tree/omission.h"

struct collected_file {
	char *path; /* from the top of its source, and of the copy */
	uint64_t size;
	char *digest;
};

/* A tree to collect from. The caller fills in `top` and `wanted`, and zeroes the rest. */
struct collection {
	struct place top;
	struct strings wanted; /* paths and patterns, both from the top */
	VEC(struct collected_file) files;
	struct omissions omissions; /* with what was wanted and not there */
};

enum {
	COLLECT_SOURCES = 2
};

/*
 * Copies what is wanted of both sources, files or trees, into one new owner-only directory, which
 * appears whole or not at all. Links, special files, unreadable entries and files that would take
 * the total over `max_size`, or over freeze's, are left out. So is an entry of the second source
 * whose path the first has taken. Nothing is synced.
 */
int collect_paths(struct collection sources[COLLECT_SOURCES], uint64_t max_size,
		  struct place destination, struct error *error);
void collection_cleanup(struct collection *collection);
