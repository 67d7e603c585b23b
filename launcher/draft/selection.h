/* Which of a draft's changes `diff` shows and `apply` applies. */
#pragma once

#include "launcher/draft/changes.h"
#include "policy/pattern.h"

/* All of the changes when zeroed. */
struct selection {
	/* As typed: from the current directory if that is in the workspace, else from its top. */
	struct strings paths;
	VEC(struct pattern) exclude;
	bool omits_ignored;
};

/* Sets each entry's `is_ignored`, or else `why_unmarked`. */
void selection_mark_ignored(const struct draft *draft, struct baselines *baselines);
/* Does that too, and narrows the list. */
int selection_narrow(const struct selection *selection, const struct draft *draft,
		     struct changes *changes, struct error *error);
void selection_cleanup(struct selection *selection);
