/* What lies around the workspace and is left out of the launch: a repository, a project's policy.
 */
#pragma once

#include "launcher/launch/launch.h"
#include "launcher/report/outcome.h"

/* Each gives a line for the user, or NULL. The caller frees it. */
char *surroundings_repository(const struct launch *launch);
char *surroundings_unused_project(const struct launch *launch);

/* Only on a terminal: names a policy that nobody trusted, and a trusted one that is left out. */
void surroundings_print_policies(const struct launch *launch);
/*
 * The line about the repository comes before git, and before any command on a terminal. Most
 * commands in a script have no use for git, so there it waits for git's status.
 */
void surroundings_print_before(const struct launch *launch, const char *program);
void surroundings_print_after(const struct launch *launch, const char *program,
			      const struct outcome *outcome);
