/* A tree in memory, in the manifest's order. */
#pragma once

#include "base/buffer.h"
#include "base/error.h"
#include "launcher/tree/hash.h"
#include "launcher/tree/reader.h"

/* `name` in the directory `parent`, or `parent` itself for "". `shown` is its path in messages. */
struct place {
	int parent;
	const char *name;
	const char *shown;
};

/* Kept small: a listing holds millions. */
struct entry {
	const struct entry *parent; /* NULL for the top */
	struct entry *next;
	uint64_t size; /* of a file */
	union {
		struct stamp stamp; /* a directory; a file until it has been read */
		struct hash hash;   /* a file from then on */
		char *link;
	};
	mode_t mode;
	bool is_ancestor_only; /* a directory that is only on the way to a chosen path */
	bool is_indexable;     /* no change to it can leave its stamp as it is */
	bool is_hashed;        /* a file that need not be read: an index had its hash */
	char name[];
};

/* Empty when zeroed. The top is a directory, or a file alone. */
struct listing {
	struct entry *top;
	struct entry *last;
	uint64_t count; /* without the top */
	uint64_t bytes;
};

/* A link's entry is left for the caller to fill in. */
struct entry *listing_add(struct listing *listing, const struct entry *parent, const char *name,
			  const struct stat *status);
void listing_cleanup(struct listing *listing);

/* The path from the top, which is ".". The caller frees it. */
char *entry_path(const struct entry *entry);
/* The same below the place's `shown`. */
char *entry_shown(const struct entry *entry, const struct place *top);
