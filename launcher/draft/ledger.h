/* Every path that a draft touches: its baseline in the workspace, and what the draft has there. */
#pragma once

#include "launcher/draft/survey.h"
#include "launcher/draft/upper.h"

struct ledger_entry {
	char *path;
	struct node baseline;
	struct node after; /* hashed only where that was needed */
	bool unsure;       /* the command may have seen something other than the baseline */
	/* The draft hides all below it, and what was there at that time has entries. */
	bool covered;
};

/* Empty when zeroed. */
struct ledger {
	VEC(struct ledger_entry) entries; /* by path_compare() */
	struct upper upper;
	bool dirty; /* differs from what is stored */
};

/*
 * Reads the ledger, records the baselines that it lacks, and ends the run that is marked. Without
 * `draft->survey`, that run was killed, and all that the host has changed since it began is unsure.
 */
int ledger_settle(const struct draft *draft, struct ledger *ledger, struct error *error);
int ledger_save(const struct draft *draft, const struct ledger *ledger, struct error *error);
void ledger_cleanup(struct ledger *ledger);
