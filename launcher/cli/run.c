#include "launcher/cli/launch-flags.h"
#include "launcher/cli/owning.h"
#include "launcher/cli/policy-flags.h"
#include "launcher/cli/trace.h"

/* All is cleaned up on return, since pinwrap may die of the signal that ended the command. */
static int run_and_report(const struct arguments *arguments, struct outcome *outcome,
			  struct error *error)
{
	const struct owner_options no_other_end = { .idle_timeout = NEVER, .parent = -1 };
	const char *name = arguments_value(arguments, "name");
	AUTO(owning) struct owning owning = OWNING_OF(arguments);

	VEC_EACH (word, &arguments->operands)
		strings_add(&owning.command, *word);
	pipes_find(&owning.pipes, &owning.command);

	int result = name ? owner_claim(&owning.owner, name, error) : 0;

	if (result == 0)
		result = owning_launch(&owning, false, error);
	if (result == 0)
		result = owning_start(&owning, no_other_end, error);
	if (result == 0)
		result = owner_serve(&owning.owner, &owning.outcome, error);
	result = owning_finish(&owning, result, error);
	requests_tell_stopped(&owning.owner.requests, false, &(struct strings){ 0 });
	*outcome = owning.outcome;
	owning.outcome = (struct outcome){ 0 };
	return result;
}

static int run(const struct arguments *arguments, struct error *error)
{
	AUTO(outcome) struct outcome outcome = { 0 };

	return run_and_report(arguments, &outcome, error) < 0 ? -1 : outcome_exit_status(&outcome);
}

static const struct flag flags[] = {
	{ "name", 0, "NAME", "name the sandbox, for exec, cp, allow and stop" },
	{ 0 },
};

const struct command command_run = {
	.name = "run",
	.operands = "[--] [COMMAND...]",
	.summary = "Run a command, or your shell, in the sandbox",
	.details =
		"Options end at the command. The exit status is the command's own, or: 124 a limit\n"
		"ended it, 125 pinwrap refused or failed, 126 not executable, 127 not found.\n",
	.flags = { policy_flags, launch_flags, directory_flags, flags, trace_flags },
	.max_operands = SIZE_MAX,
	.wraps_command = true,
	.run = run,
};
