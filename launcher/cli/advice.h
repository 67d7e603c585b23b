/* What to tell a user whose command missed something that the host has. */
#pragma once

#include "launcher/launch/launch.h"

/* Prints why `command` could not be executed, and the flag or profile that would bring it in. */
void advice_print_exec_failure(const struct launch *launch, const char *command, int number);
/* After status 127: if `command` is a script whose interpreter is missing, says how to get it. */
void advice_print_interpreter(const struct launch *launch, const char *command);
/* If the sandbox has another program for `command` than the user, prints how to get theirs. */
void advice_print_shadowed(const struct launch *launch, const char *command);
/* The same for the other tools that the lookup monitor saw, and for the withheld files. */
void advice_print_lookups(const struct launch *launch, const struct lookups *seen,
			  const char *command);
