/* What a draft would change. The patch, the digest and apply all use this one list. */
#pragma once

#include "launcher/draft/baselines.h"
#include "launcher/draft/summary.h"
#include "launcher/tree/omission.h"

#define CHANGES_DIGEST_PREFIX "draft-sha256:"

enum conflict {
	CONFLICT_NONE,
	CONFLICT_CHANGED,
	CONFLICT_UNSURE,
	CONFLICT_MAYBE_REMOVED,
	CONFLICT_UNREADABLE,
	CONFLICT_NO_PARENT,
	CONFLICT_NOT_EMPTY,
};

struct change {
	const char *path;
	struct baseline_entry *entry;
	struct node before; /* in the workspace: from review_load(), as it is now */
	struct node after;
	enum conflict conflict;
};

/* Empty when zeroed. */
struct changes {
	/* By path_compare(). All that is below a directory is listed too. */
	VEC(struct change) list;
	struct omissions left_out;
	struct baselines baselines; /* owns the paths */
};

/* The changes against the baselines, with only the hashes that it took to find them. */
int changes_collect(const struct draft *draft, struct changes *changes, struct error *error);
/* Fills in the hash of `after`, the draft's version of `path`. */
int changes_hash_after(const struct draft *draft, const char *path, struct node *after,
		       struct error *error);

enum adoption {
	ADOPT_ALL,    /* for a draft that was applied and is kept */
	ADOPT_AGREED, /* the changes that the workspace has by now */
};

/* Makes what the draft has the baseline, so that later changes count from there. */
int changes_adopt(const struct draft *draft, enum adoption which, struct error *error);
void changes_cleanup(struct changes *changes);

const struct change *changes_find(const struct changes *changes, const char *path);
/* 'A', 'D', 'M' or 'T', as in git. */
char changes_status(const struct change *change);
/* False for a directory that comes or goes with what is below it. */
bool changes_stands_alone(const struct changes *changes, const struct change *change);
struct draft_summary changes_count(const struct changes *changes);
/* The caller frees it. */
char *changes_digest(const struct changes *changes);
