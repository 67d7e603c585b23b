/* What `run` and `start` share: a sandbox from its flags to its report. */
#pragma once

#include "launcher/cli/command.h"
#include "launcher/sandbox/owner.h"

extern const struct flag directory_flags[];

struct owning {
	const struct arguments *arguments;
	struct strings command; /* empty for `start` */
	struct pipes pipes;
	struct launch launch;
	struct owner owner;
	struct outcome outcome;
	struct sandbox_exit unawaited;
};

#define OWNING_OF(given)                                                                  \
	{                                                                                 \
		.arguments = (given), .owner = OWNER_NONE, .unawaited = SANDBOX_EXIT_NONE \
	}

/* Makes the launch, and prints its warnings. Without `is_shared`, the operands are the command. */
int owning_launch(struct owning *owning, bool is_shared, struct error *error);
/* Starts the sandbox. Of `options`, only `idle_timeout` and `parent` are read. */
int owning_start(struct owning *owning, struct owner_options options, struct error *error);
/* Stops it, prints the notices and writes the report. `result` is that of the steps so far. */
int owning_finish(struct owning *owning, int result, struct error *error);
void owning_cleanup(struct owning *owning);

/* Warns of arguments that name a descriptor or a process which the command won't have. */
void owning_print_command_warnings(const struct strings *command, const struct pipes *pipes);
