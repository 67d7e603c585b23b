/* Brings the user's settings into the sandbox, by an allowlist, as git's system configuration. */
#pragma once

#include "launcher/git/git.h"

int git_settings_add(struct git *git, struct sources *sources, struct error *error);
/* Appends to that configuration. `key` is one that the parser could have given. */
int git_settings_append(struct sources *sources, const char *key, const char *value,
			struct error *error);
