/* The workspace that --repo names. A .git is only a hint, since a sandbox could have made it. */
#pragma once

#include "launcher/project/trust.h"

/*
 * The top of the repository that is or holds `directory`; but the directory of `project`, which may
 * be NULL, if that holds the repository. The caller frees it. NULL, with a fault, if there is none
 * that is fit to be a workspace.
 */
char *repository_workspace(const char *directory, const struct trust_entry *project,
			   struct error *error);
