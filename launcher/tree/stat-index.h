/*
 * A tree's hashes with the stamps that they are good for, as in git's index. It has only entries
 * that can't change without a change of their stamp.
 */
#pragma once

#include "launcher/tree/listing.h"
#include "launcher/tree/observer.h"
#include "launcher/tree/walk.h"

/* Empty when zeroed. */
struct stat_index {
	struct buffer bytes; /* as stored */
};

/* Reads the file `name`. One that is missing, damaged or over `limit` leaves the index empty. */
void stat_index_read(struct stat_index *index, int directory, const char *name, size_t limit);
bool stat_index_equal(const struct stat_index *one, const struct stat_index *other);
void stat_index_cleanup(struct stat_index *index);
/*
 * Sets `*digest`, which the caller frees, if the index has the whole tree and nothing of it has
 * changed. That takes one stat an entry. Fails only if the observer says to stop.
 */
int stat_index_digest(const struct stat_index *index, int top, struct observer *observer,
		      char **digest, struct error *error);

/* Follows a scan, to spare it the files of `old` and to make the next index. Zero all else. */
struct stat_index_update {
	const struct stat_index *old;
	size_t passed;            /* bytes of its records */
	VEC(struct stamp) stamps; /* one for each entry of the listing */
	dev_t device;             /* of the last entry */
	bool is_local;
};

/* Call it for each new entry, before that is read. Sets its `is_indexable` and `is_hashed`. */
void stat_index_visit(struct stat_index_update *update, const struct walk *walk,
		      struct entry *entry);
/* Fills an empty index after the scan. It stays empty if no entry is fit for it. */
void stat_index_build(struct stat_index *index, const struct stat_index_update *update,
		      const struct listing *listing, const char *digest);
void stat_index_update_cleanup(struct stat_index_update *update);
