/* Drops a draft, in whatever state it is. */
#pragma once

#include "launcher/draft/changes.h"

/* Empty when zeroed. */
struct discarded {
	bool existed;
	bool is_known; /* it could be read, and `changes` has what it held */
	struct changes changes;
	bool gave_up_apply; /* which leaves files in the workspace */
};

int discard_draft(const char *name, struct discarded *discarded, struct error *error);
void discarded_cleanup(struct discarded *discarded);
