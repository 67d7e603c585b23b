/* What a command can leave for git on the host to obey, in places that no mount covers. */
#pragma once

#include "launcher/git/run.h"

/*
 * Names a new repository at the top of the workspace if it has more than `git init` makes. Sets
 * aside remotes that are defined by a file, and a submodule's git directory that has been damaged.
 */
int git_planted_review(struct git_run *run, uint64_t start, struct guard *guard,
		       struct error *error);
