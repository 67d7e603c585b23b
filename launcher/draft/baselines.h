/* Every path that a draft touches: its baseline in the workspace, and what the draft has there. */
#pragma once

#include "launcher/draft/host-changes.h"
#include "launcher/draft/upper.h"

struct baseline_entry {
	char *path;
	struct node baseline;
	struct node after; /* hashed only where that was needed */
	bool unsure;       /* the command may have seen something other than the baseline */
	/* The draft hides all below it, and what was there at that time has entries. */
	bool is_opaque;
};

/* Empty when zeroed. */
struct baselines {
	VEC(struct baseline_entry) entries; /* by path_compare() */
	struct upper upper;
	bool dirty; /* differs from what is stored */
};

/*
 * Reads the ledger, records the baselines that it lacks, and ends the run that is marked. Without
 * `draft->host_changes`, that run was killed, and all that the host has changed since it began is
 * unsure.
 */
int baselines_update(const struct draft *draft, struct baselines *baselines, struct error *error);
int baselines_save(const struct draft *draft, const struct baselines *baselines,
		   struct error *error);
void baselines_cleanup(struct baselines *baselines);
