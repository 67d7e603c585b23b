/* What to tell a user whose command missed something that the host has. */
#pragma once

#include "launcher/cli/pipeline.h"

/* Prints why `command` could not be executed, and the flag or profile that would bring it in. */
void advice_print_exec_failure(const struct pipeline *pipeline, const char *command, int number);
/* If the workspace is an unnamed part of a repository, adds a warning on how to get git. */
void advice_warn_of_enclosing_repository(const struct pipeline *pipeline);
