/* The programs that the host's PATH finds. The caller frees each `char *`. */
#pragma once

#include "policy/policy.h"

bool program_is_at(const char *path);
/* Where the host's shell would find `command`, or NULL. */
char *program_find(const struct policy *policy, const char *command);
/* What a script's first line runs: a path, or the name that it gives to env. Else NULL. */
char *program_interpreter(const char *path);
