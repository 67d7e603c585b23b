/*
 * A repository that the command has made in the work tree, where git on the host would enter it as
 * a submodule. No mount can keep that from happening, so its config and hooks are set aside.
 */
#pragma once

#include "launcher/git/modules.h"

/* `start` is when the run began, by the clock of file times. */
int git_embedded_block(struct git_run *run, const struct git_modules *modules, uint64_t start,
		       struct guard *guard, struct error *error);
