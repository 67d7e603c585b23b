/* Turns the flags of run, check and explain into a launch. */
#pragma once

#include "launcher/cli/command.h"
#include "launcher/launch/launch.h"

/* Those that are not policy keys. */
extern const struct flag launch_flags[];

/* Takes both steps of a zeroed launch, which borrows `arguments`. `observer` may be NULL. */
int launch_from_arguments(struct launch *launch, const struct arguments *arguments,
			  enum launch_purpose purpose, struct observer *observer,
			  struct error *error);
void launch_print_warnings(const struct launch *launch);
