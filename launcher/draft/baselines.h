/*
 * For each path that a draft touches: what the workspace had there when the draft first changed it
 * (the baseline), and what the draft has now.
 */
#pragma once

#include "launcher/draft/host-changes.h"
#include "launcher/draft/upper.h"

struct baseline_entry {
	char *path;
	struct node baseline;
	struct node after; /* hashed only where that was needed */
	bool unsure;       /* the command may have seen something other than the baseline */
	/* The draft hides all below this path, and each hidden path has an entry. */
	bool is_opaque;
	bool is_ignored; /* by git, once a selection has looked */
};

/* Empty when zeroed. */
struct baselines {
	VEC(struct baseline_entry) entries; /* by path_compare() */
	struct upper upper;
	char *why_unmarked; /* no entry counts as ignored, for this reason; or NULL */
	bool dirty;         /* differs from what is stored */
	bool is_partial; /* the end of a run was out of time: some are wrong, and none is stored */
};

/*
 * Reads the stored baselines, records the missing ones, and clears the marker of the last run.
 * Without `draft->host_changes` that run was killed, and each path that the host has changed since
 * it began is marked `unsure`. Of a shared draft, nothing is stored or cleared.
 */
int baselines_update(const struct draft *draft, struct baselines *baselines, struct error *error);
struct baseline_entry *baselines_find(const struct baselines *baselines, const char *path);
int baselines_save(const struct draft *draft, const struct baselines *baselines,
		   struct error *error);
/*
 * On a frozen workspace, gives a node the mode that a thawed one has. Such a tree keeps only
 * whether a file is executable, so no other bit makes a change.
 */
void baselines_normalize(const struct draft *draft, struct node *node);
void baselines_cleanup(struct baselines *baselines);
