/* What a draft would change. The patch, the digest and apply all use this one list. */
#pragma once

#include "launcher/draft/baselines.h"
#include "launcher/draft/summary.h"
#include "launcher/tree/omission.h"
#include "launcher/tree/scratch.h"

#define CHANGES_DIGEST_PREFIX "draft-sha256:"

enum conflict {
	CONFLICT_NONE,
	CONFLICT_CHANGED,
	CONFLICT_UNSURE,
	CONFLICT_MAYBE_REMOVED,
	CONFLICT_UNREADABLE,
	CONFLICT_NO_PARENT,
	CONFLICT_NOT_EMPTY,
	CONFLICT_UNDOES,
	/* Why a merge failed. */
	CONFLICT_OVERLAP,
	CONFLICT_NO_BASE,
	CONFLICT_NOT_TEXT,
};

struct change {
	const char *path;
	struct baseline_entry *entry;
	struct node before; /* in the workspace: from review_load(), as it is now */
	struct node after;
	enum conflict conflict;
	bool is_copied;     /* the content of `after` is in `copies`, under its hash */
	bool is_merged;     /* `after` has the workspace's edits too */
	bool is_deselected; /* for changes_narrow() */
};

/* Empty when zeroed. */
struct changes {
	/* By path_compare(). All that is below a directory is listed too. */
	VEC(struct change) list;
	struct omissions left_out;
	struct baselines baselines; /* owns the paths */
	struct scratch copies;      /* merged files, and those that a command is still writing */
	size_t unselected;          /* how many changes_narrow() has taken off the list */
};

/* The changes against the baselines, with only the hashes that it took to find them. */
int changes_collect(const struct draft *draft, struct changes *changes, struct error *error);
/* Reads the draft's version afresh, and fills in the hash of `after`. */
int changes_hash_after(const struct draft *draft, struct change *change, struct error *error);
/* Opens a new file in `copies`, for changes_take_copy(). */
int changes_open_copy(struct changes *changes, struct error *error);
/* Makes that file the content of `after`. */
int changes_take_copy(const struct changes *changes, struct change *change, struct error *error);
/* Writes out the content of `after`, as node_copy() does. */
int changes_write_after(const struct draft *draft, const struct changes *changes,
			const struct change *change, int out);

/*
 * Takes the deselected changes off the list, so that the rest can be applied by itself. A new
 * directory goes by what is in it, and one that is removed stays if something in it does.
 */
void changes_narrow(struct changes *changes);

enum adoption {
	ADOPT_ALL,    /* for a draft that was applied whole, and is kept */
	ADOPT_LISTED, /* the changes that were applied */
	ADOPT_AGREED, /* the changes that the workspace has by now */
};

/*
 * Makes what the draft has the baseline, so that later changes count from there. `listed` is for
 * ADOPT_LISTED, and sorted by path_compare().
 */
int changes_adopt(const struct draft *draft, enum adoption which, const struct strings *listed,
		  struct error *error);
void changes_cleanup(struct changes *changes);

const struct change *changes_find(const struct changes *changes, const char *path);
/* 'A', 'D', 'M' or 'T', as in git. */
char changes_status(const struct change *change);
/* False for a directory that comes or goes with what is below it. */
bool changes_stands_alone(const struct changes *changes, const struct change *change);
bool changes_is_directory(const struct change *change);
struct draft_summary changes_count(const struct changes *changes);
/* The caller frees it. */
char *changes_digest(const struct changes *changes);
