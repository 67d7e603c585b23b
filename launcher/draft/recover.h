/* Ends an apply by its stored journal. Each step can be repeated, so this too may be cut short. */
#pragma once

#include "launcher/draft/store.h"

enum recovery_direction {
	RECOVERY_NONE, /* there is no journal, or it can't be read */
	RECOVERY_BACK,
	RECOVERY_FORWARD,
};

/* Empty when zeroed. */
struct recovery {
	enum recovery_direction direction;
	struct strings altered; /* the paths that a rollback left as someone else had made them */
};

/* The draft is locked, or gone. `recovery` is filled in also after a failure. */
int recover_draft(struct draft *draft, struct recovery *recovery, struct error *error);
/* Does that for each draft that has a journal and is not in use, and says what came of it. */
void recover_all(struct strings *notices);
void recovery_cleanup(struct recovery *recovery);
/* Adds a sentence for each of `altered`. */
void recover_name_altered(const struct recovery *recovery, struct strings *notices);
/* Turns faults into sentences that follow `headline`. */
void recover_explain(const char *headline, const struct error *error, struct strings *notices);
