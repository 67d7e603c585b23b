/* Copies a file or tree so that it appears at its destination whole, or not at all. */
#pragma once

#include "launcher/tree/scan-spec.h"

struct publication {
	struct place destination;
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
