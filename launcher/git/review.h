/* Names what git did differently in the sandbox, and the mend, once the command has ended. */
#pragma once

#include "launcher/git/run.h"

/* Empty when zeroed. */
struct git_review {
	VEC(off_t) reflog_sizes; /* at the start, for each of the layout's directories */
};

void git_review_start(struct git_review *review, const struct git_run *run);
void git_review_finish(const struct git_review *review, struct git_run *run);
/*
 * For a submodule that git has unlinked from its work tree. Git succeeds in that though the .git
 * there stays, and then takes all the submodule's files for deleted.
 */
void git_review_removed_module(struct git_run *run, const struct git_directory *module);
void git_review_cleanup(struct git_review *review);
