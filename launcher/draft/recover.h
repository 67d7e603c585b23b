/* Ends an apply by its stored journal. Each step can be repeated, so this too may be cut short. */
#pragma once

#include "launcher/draft/store.h"

enum recovery {
	RECOVERY_NONE, /* there is no journal, or it can't be read */
	RECOVERY_BACK,
	RECOVERY_FORWARD,
};

/* The draft is locked, or gone. `direction` is set also after a failure. */
int recover_draft(struct draft *draft, enum recovery *direction, struct error *error);
/* Turns faults into sentences that follow `headline`. */
void recover_explain(const char *headline, const struct error *error, struct strings *notices);
