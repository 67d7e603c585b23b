/* Warns of what git would read on the host and can't in the sandbox. Nothing is mounted for it. */
#pragma once

#include "launcher/git/git.h"

/* For the file or directory that a setting names. */
void git_missing_check_file(const struct git *git, struct sources *sources, const char *key,
			    const char *value);
/* For what the repository's own configuration names, and for objects that it borrows. */
void git_missing_check_repository(const struct git *git, struct sources *sources,
				  const struct git_config *config);
