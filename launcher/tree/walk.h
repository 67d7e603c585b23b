/*
 * The walk of a tree: depth first, names sorted by byte, relative to descriptors. It follows no
 * link, opens only directories, and holds a few descriptors however deep the tree is.
 *
 *	AUTO(walk) struct walk walk = walk_start(top, "", shown, 0);
 *	int more;
 *
 *	while ((more = walk_next(&walk, error)) > 0)
 *		if (walk.type == S_IFDIR && !walk.leaving && walk_enter(&walk, error) < 0)
 *			return -1;
 *	return more;
 */
#pragma once

#include "base/error.h"
#include "base/fd.h"

enum walk_flag {
	WALK_STAT = 1 << 0,      /* fill in `status`, at one system call an entry */
	WALK_ONE_MOUNT = 1 << 1, /* walk_enter() fails at a mount point, with EXDEV */
	WALK_UNLOCK = 1 << 2,    /* walk_enter() first gives the owner rwx */
};

struct walk_level;

struct walk {
	/* The present entry, good until the next walk_next(). */
	int parent; /* the directory that holds it */
	const char *name;
	const char *path; /* from the top, which is "."; may be longer than PATH_MAX */
	size_t depth;     /* 0 for the top */
	mode_t type;      /* S_IFDIR, S_IFREG, S_IFLNK, ... */
	struct stat status;
	bool leaving; /* an entered directory comes again after all that is in it; no `status` */

	/* The walk's own. */
	int start;
	const char *start_name;
	const char *shown;
	unsigned flags;
	bool started;
	bool has_status;
	struct buffer text;
	VEC(struct walk_level) levels;
};

/*
 * The first entry is the top: `name` in `parent`, or `parent` itself if `name` is "". An O_PATH
 * descriptor will do. `shown` is the top's path in messages. All three must outlive the walk.
 */
struct walk walk_start(int parent, const char *name, const char *shown, unsigned flags);
void walk_cleanup(struct walk *walk);

/*
 * 1 for an entry, 0 at the end. An entry that vanished before its stat, or a directory that was
 * moved away under the walk, is source-changed. After a failure the walk can go on; in the second
 * case it is at its end.
 */
int walk_next(struct walk *walk, struct error *error);
/* Fills in `status`, and `type` anew, for a walk that needs them of only some entries. */
int walk_stat(struct walk *walk, struct error *error);
/* Goes into the present entry, a directory; else it is skipped, as after a failure. Keeps errno. */
int walk_enter(struct walk *walk, struct error *error);

/* Adds permission bits to the present entry, never through a link. */
int walk_grant(const struct walk *walk, mode_t bits, struct error *error);
/* The present entry's path for a message. The caller frees it. */
char *walk_shown(const struct walk *walk);
/* Adds the fault "can't VERB PATH" for the present entry, by fault_errno(). */
int walk_fail(const struct walk *walk, const char *verb, struct error *error);
