#include "launcher/cli/owning.h"

#include <unistd.h>

#include "launcher/cli/advice.h"
#include "launcher/cli/drafts.h"
#include "launcher/cli/epilogue.h"
#include "launcher/cli/launch-flags.h"
#include "launcher/cli/libraries.h"
#include "launcher/cli/print.h"
#include "launcher/cli/progress-line.h"
#include "launcher/cli/surroundings.h"
#include "launcher/cli/trace.h"
#include "launcher/cli/transcript.h"
#include "launcher/exec/host-pid.h"
#include "launcher/mount/view.h"

const struct flag directory_flags[] = {
	{ "directory", 'C', "DIR", "start in DIR, a path in the sandbox" },
	{ 0 },
};

static const char *choose_shell(const struct plan *plan)
{
	const char *candidates[] = { getenv("SHELL"), "/bin/bash" };

	for (size_t i = 0; i < ARRAY_SIZE(candidates); i++) {
		AUTO(view) struct view view = { 0 };

		if (!candidates[i] || candidates[i][0] != '/')
			continue;
		view_look(plan, candidates[i], &view);
		if (view.state != VIEW_ABSENT && view.state != VIEW_HIDDEN)
			return candidates[i];
	}
	return "/bin/sh";
}

static void advise(const struct launch *launch, const char *program, const struct outcome *outcome,
		   const struct lookups *seen, const struct strings *notices, struct strings *lines)
{
	int errors = transcript_begin();

	if (errors < 0)
		return;
	advice_print_shadowed(launch, program);
	epilogue_print_advice(launch, program, outcome, seen);
	VEC_EACH (notice, notices)
		print_notice("%s", *notice);
	transcript_end(errors, lines);
}

static const struct requests_advisor advisor = { choose_shell, advise };

/* Once the command has run, a library that can't be loaded would lose its results. */
static bool needs_libraries(const struct launch *launch)
{
	return launch->report || launch->draft || launch->policy->output.collect.count > 0;
}

void owning_print_command_warnings(const struct strings *command, const struct pipes *pipes)
{
	AUTO(string) char *watched = host_pid_warning(command);

	VEC_EACH (warning, &pipes->warnings)
		print_notice("warning: %s", *warning);
	if (watched)
		print_notice("warning: %s", watched);
}

int owning_launch(struct owning *owning, bool is_shared, struct error *error)
{
	struct progress_line display = progress_line_idle();
	struct launch *launch = &owning->launch;
	struct launch_options options = { .purpose = LAUNCH_RUN,
					  .name = owner_name(&owning->owner),
					  .is_shared = is_shared,
					  .observer = &display.observer,
					  .head_start = &owning->owner.sandbox.head_start };

	drafts_recover();
	if (launch_from_arguments(launch, owning->arguments, options, error) < 0 ||
	    (needs_libraries(launch) && libraries_load(error) < 0))
		return -1;
	launch_print_warnings(launch);
	if (is_shared) {
		surroundings_print_before(launch, "");
		return 0;
	}
	owning_print_command_warnings(&owning->command, &owning->pipes);
	if (owning->command.count == 0)
		strings_add(&owning->command, choose_shell(launch->plan));
	surroundings_print_before(launch, owning->command.items[0]);
	advice_print_shadowed(launch, owning->command.items[0]);
	return 0;
}

int owning_start(struct owning *owning, struct owner_options options, struct error *error)
{
	options.argv = &owning->command;
	options.pipes = &owning->pipes;
	options.directory = arguments_value(owning->arguments, "directory");
	options.advisor = &advisor;
	jobcontrol_block_signals();
	return owner_start(&owning->owner, &owning->launch, &options, &owning->outcome, error);
}

static int write_report(const struct owning *owning, struct error *error)
{
	const struct sandbox *sandbox = &owning->owner.sandbox;
	AUTO(json) json_t *mounts = report_mounts(owning->launch.plan);
	AUTO(json) json_t *denied = network_log_json(&sandbox->refusals, NULL);
	struct report_facts facts = {
		.command = &owning->command,
		.labels = &owning->launch.options.labels,
		.mounts = mounts,
		.network_denied = denied,
		.blocked = sandbox->guard ? guard_blocked(sandbox->guard) : NULL,
	};

	return report_write(owning->launch.report, &facts, &owning->outcome, error);
}

static int print_epilogue(const struct owning *owning, struct error *error)
{
	const struct launch *launch = &owning->launch;
	const struct sandbox *sandbox = &owning->owner.sandbox;
	const struct outcome *outcome = &owning->outcome;
	const char *program = owning->command.count > 0 ? owning->command.items[0] : "";
	bool may_print = epilogue_may_print(outcome);
	bool is_watched = launch->options.is_shared ? owning->owner.requests.stopper_has_terminal
						    : isatty(STDERR_FILENO);

	if (may_print) {
		surroundings_print_after(launch, program, outcome);
		epilogue_print_advice(launch, program, outcome, &owning->owner.seen);
		epilogue_print(sandbox, outcome);
	}
	if (may_print && sandbox->trace)
		trace_print(sandbox->trace, owning->arguments);
	return launch->draft
		       ? epilogue_finish_draft(launch, outcome, may_print && is_watched, error)
		       : 0;
}

int owning_finish(struct owning *owning, int result, struct error *error)
{
	struct outcome *outcome = &owning->outcome;

	owner_stop(&owning->owner, outcome, &owning->unawaited);
	if (outcome->status == OUTCOME_REFUSED && jobcontrol_conclude_early(outcome)) {
		/* The signal is why the set-up failed. */
		error_cleanup(error);
		result = 0;
	}
	if (outcome->status != OUTCOME_REFUSED && owning->owner.sandbox.launch)
		result |= print_epilogue(owning, error);
	return owning->launch.report ? result | write_report(owning, error) : result;
}

void owning_cleanup(struct owning *owning)
{
	owner_cleanup(&owning->owner);
	launch_cleanup(&owning->launch);
	pipes_cleanup(&owning->pipes);
	strings_cleanup(&owning->command);
	outcome_cleanup(&owning->outcome);
	sandbox_exit_cleanup(&owning->unawaited);
}
