/* The paths in live trees of the host whose mounts must not be lost, and where they are by now. */
#pragma once

#include "launcher/mount/plan.h"

struct guarded_path {
	enum op_kind kind;         /* that restores it; OP_HIDE_FILE stands for a directory too */
	const struct mount_op *op; /* NULL for an anchor */
	const struct source *tree;
	char *target;
	int held;      /* the host's file that was there last, or -1 */
	bool followed; /* the host has moved a protected file here */
	/* Of an anchor: its directory, and whether the last refresh found another one there. */
	uint64_t inode;
	struct timespec born;
	bool is_new;
};

/* Empty when zeroed. */
struct guarded_paths {
	VEC(struct guarded_path) list; /* a directory before all that is below it */
};

/* Fails only with EMFILE. */
int guarded_paths_from_plan(struct guarded_paths *paths, const struct plan *plan);
/* From the top of its tree, inside and on the host. */
const char *guarded_path_relative(const struct guarded_path *path);
/*
 * Looks at the host again. Adds the place of each file that has moved, itself or with a directory,
 * and tells whether there was one. The old place stays guarded, unless it was followed and is
 * empty.
 */
bool guarded_paths_refresh(struct guarded_paths *paths);
void guarded_paths_cleanup(struct guarded_paths *paths);
