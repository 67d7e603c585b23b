#include "base/signals.h"
#include "launcher/cli/advice.h"
#include "launcher/cli/drafts.h"
#include "launcher/cli/epilogue.h"
#include "launcher/cli/launch-flags.h"
#include "launcher/cli/libraries.h"
#include "launcher/cli/policy-flags.h"
#include "launcher/cli/print.h"
#include "launcher/cli/progress-line.h"
#include "launcher/cli/surroundings.h"
#include "launcher/cli/trace.h"
#include "launcher/exec/exec.h"
#include "launcher/exec/host-pid.h"
#include "launcher/mount/view.h"

static void choose_shell(const struct plan *plan, struct strings *command)
{
	const char *candidates[] = { getenv("SHELL"), "/bin/bash" };

	for (size_t i = 0; i < ARRAY_SIZE(candidates) && command->count == 0; i++) {
		AUTO(view) struct view view = { 0 };

		if (!candidates[i] || candidates[i][0] != '/')
			continue;
		view_look(plan, candidates[i], &view);
		if (view.state != VIEW_ABSENT && view.state != VIEW_HIDDEN)
			strings_add(command, candidates[i]);
	}
	if (command->count == 0)
		strings_add(command, "/bin/sh");
}

/* Once the command has run, a library that can't be loaded would lose its results. */
static bool needs_libraries(const struct launch *launch)
{
	return launch->report || launch->draft || launch->policy->output.collect.count > 0;
}

/* A longer run may have much memory to give back, and a draft's layers are read next. */
static bool mounts_may_linger(const struct launch *launch, const struct outcome *outcome)
{
	return outcome->ended && outcome->usage.wall_ns < 50 * MILLISECOND && !launch->draft;
}

static void print_command_warnings(const struct strings *command, const struct pipes *pipes)
{
	AUTO(string) char *watched = host_pid_warning(command);

	VEC_EACH (warning, &pipes->warnings)
		print_notice("warning: %s", *warning);
	if (watched)
		print_notice("warning: %s", watched);
}

static int run_in_sandbox(struct sandbox *sandbox, const struct launch *launch,
			  const struct strings *command, struct pipes *pipes, struct lookups *seen,
			  struct outcome *outcome, struct error *error)
{
	struct exec exec;
	int result = -1;

	jobcontrol_block_signals();
	if (exec_open(&exec, launch, command, error) == 0 &&
	    sandbox_start(sandbox, launch, error) == 0) {
		exec.pipes = pipes;
		result = exec_run(&exec, sandbox, outcome, error);
	}
	exec_cleanup(&exec);
	if (outcome->ended)
		lookup_monitor_read(&launch->monitored, sandbox->init.root, seen);
	sandbox_stop(sandbox, mounts_may_linger(launch, outcome));
	if (outcome->status != OUTCOME_REFUSED || !jobcontrol_conclude_early(outcome))
		return result;
	/* The signal is why the set-up failed. */
	error_cleanup(error);
	return 0;
}

static int write_report(const struct launch *launch, const struct sandbox *sandbox,
			const struct strings *command, const struct outcome *outcome,
			struct error *error)
{
	AUTO(json) json_t *denied = network_log_json(&sandbox->refusals);
	struct report_facts facts = {
		.command = command,
		.labels = &launch->options.labels,
		.plan = launch->plan,
		.network_denied = denied,
		.blocked = sandbox->guard ? guard_blocked(sandbox->guard) : NULL,
	};

	return report_write(launch->report, &facts, outcome, error);
}

static int run_and_report(const struct arguments *arguments, struct outcome *outcome,
			  struct error *error)
{
	struct progress_line display = progress_line_idle();
	AUTO(strings) struct strings command = { 0 };
	AUTO(pipes) struct pipes pipes = { 0 };
	AUTO(launch) struct launch launch = { 0 };
	AUTO(sandbox) struct sandbox sandbox = SANDBOX_NONE;
	AUTO(lookups) struct lookups seen = { 0 };
	struct launch_options options = { .purpose = LAUNCH_RUN,
					  .observer = &display.observer,
					  .head_start = &sandbox.head_start };

	VEC_EACH (word, &arguments->operands)
		strings_add(&command, *word);
	pipes_find(&pipes, &command);
	drafts_recover();

	int result = launch_from_arguments(&launch, arguments, options, error);

	if (result == 0 && needs_libraries(&launch))
		result = libraries_load(error);
	if (result == 0) {
		launch_print_warnings(&launch);
		print_command_warnings(&command, &pipes);
		choose_shell(launch.plan, &command);
		surroundings_print_before(&launch, command.items[0]);
		advice_print_shadowed(&launch, command.items[0]);
		result = run_in_sandbox(&sandbox, &launch, &command, &pipes, &seen, outcome, error);
	}
	if (outcome->status != OUTCOME_REFUSED) {
		bool may_print = epilogue_may_print(outcome);

		if (may_print) {
			surroundings_print_after(&launch, command.items[0], outcome);
			advice_print_lookups(&launch, &seen, command.items[0]);
			epilogue_print(&sandbox, command.items[0], outcome);
		}
		if (may_print && sandbox.trace)
			trace_print(sandbox.trace, arguments);
		if (launch.draft)
			result |= epilogue_finish_draft(&launch, may_print, error);
	}
	if (launch.report)
		result |= write_report(&launch, &sandbox, &command, outcome, error);
	return result;
}

static int run(const struct arguments *arguments, struct error *error)
{
	AUTO(outcome) struct outcome outcome = { 0 };

	return run_and_report(arguments, &outcome, error) < 0 ? -1 : outcome_exit_status(&outcome);
}

const struct command command_run = {
	.name = "run",
	.operands = "[--] [COMMAND...]",
	.summary = "Run a command, or your shell, in the sandbox",
	.details =
		"Options end at the command. The exit status is the command's own, or: 124 a limit\n"
		"ended it, 125 pinwrap refused or failed, 126 not executable, 127 not found.\n",
	.flags = { policy_flags, launch_flags, trace_flags },
	.max_operands = SIZE_MAX,
	.wraps_command = true,
	.run = run,
};
