/*
 * Worktrees that are added during a run. One that the sandbox can't see gets a locked copy of its
 * record, as at launch. Any other is live, and may have no config or hooks of its own.
 */
#pragma once

#include "launcher/git/run.h"

/* Empty when zeroed. */
struct git_worktrees {
	struct strings records; /* the new ones, as last listed */
	struct strings copied;  /* those of which the sandbox has a copy to keep up */
};

void git_worktrees_list(struct git_worktrees *worktrees, struct git_run *run,
			struct notify_paths *paths);
int git_worktrees_update(struct git_worktrees *worktrees, struct git_run *run, struct guard *guard,
			 struct error *error);
int git_worktrees_finish(struct git_worktrees *worktrees, struct git_run *run, struct guard *guard,
			 struct error *error);
void git_worktrees_cleanup(struct git_worktrees *worktrees);
