/*
 * The operations that a plan chooses from: one for each source, and one for each protection through
 * each source that exposes it. Several may have one target.
 */
#pragma once

#include "launcher/mount/op.h"

/* Well above the limit on mounts, as a plan drops many; low enough to sort quickly. */
enum {
	CANDIDATES_MAX = 8 * SOURCES_MAX_MOUNTS
};

/* Empty when zeroed. Borrows the sources, and owns each operation's target. */
struct candidates {
	const struct sources *sources;
	VEC(struct mount_op) ops; /* by target; incomplete if more than CANDIDATES_MAX */
};

/* Fills an empty list. Goes on after a fault, so as to list them all. */
int candidates_list(struct candidates *candidates, const struct sources *sources,
		    struct error *error);
void candidates_cleanup(struct candidates *candidates);
