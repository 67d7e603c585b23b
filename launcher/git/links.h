/*
 * Git writes a commit's message and its reflogs in place, and follows a link there. One that the
 * command has left would have git on the host overwrite any file of the user's.
 */
#pragma once

#include "launcher/git/run.h"

/* Removes such links from the host's git directory `path`, if they are newer than `start`. */
int git_links_remove(struct git_run *run, const char *path, uint64_t start, struct error *error);
