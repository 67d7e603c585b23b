/* Decides what the sandbox sees at each path. Pure: it looks at the sources, never at the disk. */
#pragma once

#include "launcher/mount/op.h"

struct plan_options {
	uint64_t tmp_size; /* of each tmpfs, or LIMIT_NONE */
	/* Targets to leave out with all below them, sorted by path_compare(); or NULL. */
	const struct strings *omitted;
};

/* Borrows the sources. Nothing changes it once it is built. */
struct plan {
	const struct sources *sources;
	uint64_t tmp_size;
	/* A directory comes before all that is below it, and no two have one target. */
	VEC(struct mount_op) ops;
};

/* Goes on after a fault, so as to list them all. `*out` is set in any case. */
int plan_build(const struct sources *sources, struct plan_options options, struct plan **out,
	       struct error *error);
/* The operation that decides the clean path, or NULL for the sandbox's own root. */
const struct mount_op *plan_deciding(const struct plan *plan, const char *path);
void plan_free(struct plan *plan);
DEFINE_AUTO(plan, struct plan *, plan_free)
