/* Decides what the sandbox sees at each path. Pure: it looks at the sources, never at the disk. */
#pragma once

#include "launcher/mount/sources.h"

enum op_kind {
	OP_SOURCE,
	OP_HIDE,
	OP_READ_ONLY,
	OP_PIN_LINK, /* a symlink mounted on itself; bwrap can't, so the guard does */
};

struct mount_op {
	enum op_kind kind;
	char *target;
	/* What is mounted; for a protection, the source that exposes the path. */
	const struct source *source;
	/* The source in whose tree the target lies, or NULL for the sandbox's own root. */
	const struct source *parent_mount;
	/* What the step enforces. On a STEP_SOURCE: what makes a writable source read-only. */
	const struct protection *protection;
	/* Directories in this step's tree that hold a mount, and so must not be renamed; sorted. */
	struct strings anchors;
};

/* Borrows the sources. */
struct plan {
	const struct sources *sources;
	VEC(struct mount_op)
	ops; /* a directory before all that is below it; no two on one target */
};

/* Goes on after a fault, so as to list them all. `*out` is set in any case. */
int plan_build(const struct sources *sources, struct plan **out, struct error *error);

/* The step that decides the clean path, or NULL for the sandbox's own root. */
const struct mount_op *plan_deciding(const struct plan *plan, const char *path);
/* Whether the command may write in the step's tree, for good or not. */
bool op_is_writable(const struct mount_op *op);
/* Whether the step's target is a directory. */
bool op_is_directory(const struct mount_op *op);

void plan_remove(struct plan *plan, size_t index);
void plan_free(struct plan *plan);
DEFINE_AUTO(plan, struct plan *, plan_free)
