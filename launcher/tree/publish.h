/* Copies a file or tree so that it appears at its destination whole, or not at all. */
#pragma once

#include "launcher/tree/scan-spec.h"

/* A second tree for the same copy. It gets what the first has left of the limits. */
struct addition {
	const struct scan_spec *spec; /* NULL for none; it has `omissions` */
	struct listing *listing;
};

struct publication {
	struct place destination;
	struct addition addition;
	const char *digest; /* that the copy must have, or NULL */
	/*
	 * If not NULL, called with true before the source is read, and with false after. What
	 * rights it sets aside are not needed to write the copy, which must be `writable`.
	 */
	int (*confine)(bool confined, struct error *error);
};

/*
 * Makes the copy beside the destination and renames it there, never replacing. `spec->copy` must be
 * NULL. A tree that is not `writable` gets its manifest first. With `will_sync` all is on the disk
 * before the rename, and is read back after it. A second process with the same destination waits
 * for the first, for 30 seconds at most or until INT, TERM or HUP. Fills an empty listing with what
 * is there now.
 */
int publish_copy(const struct scan_spec *spec, const struct publication *publication,
		 struct listing *listing, struct error *error);
/* An owner-only directory, for a copy of nothing. */
int publish_empty(const struct place *destination, struct error *error);
