/* Turns the flags of run, start, check and explain into a launch. */
#pragma once

#include "launcher/cli/command.h"
#include "launcher/launch/launch.h"

/* Those that are not policy keys. */
extern const struct flag launch_flags[];

/* Adds the flags to `options`, and takes both steps of a zeroed launch, which borrows `arguments`.
 */
int launch_from_arguments(struct launch *launch, const struct arguments *arguments,
			  struct launch_options options, struct error *error);
int launch_read_labels(const struct arguments *arguments, struct strings *labels,
		       struct error *error);
void launch_print_warnings(const struct launch *launch);
