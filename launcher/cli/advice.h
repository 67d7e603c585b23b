/* What to tell a user whose command missed something that the host has. */
#pragma once

#include "launcher/launch/launch.h"

/* Prints why `command` could not be executed, and the flag or profile that would bring it in. */
void advice_print_exec_failure(const struct launch *launch, const char *command, int number);
