#include <string.h>
#include <unistd.h>

#include "base/fd.h"
#include "base/path.h"
#include "launcher/cli/advice.h"
#include "launcher/cli/drafts.h"
#include "launcher/cli/epilogue.h"
#include "launcher/cli/policy-flags.h"
#include "launcher/cli/print.h"
#include "launcher/cli/progress-line.h"
#include "launcher/cli/trace.h"
#include "launcher/launch/environment.h"
#include "launcher/mount/content.h"
#include "launcher/mount/mountpoints.h"
#include "launcher/mount/view.h"
#include "launcher/report/report.h"
#include "launcher/seccomp/seccomp.h"
#include "launcher/supervise/supervise.h"

/* All that the report may tell of, however far the run got. */
struct run {
	struct pipeline pipeline;
	struct strings command;
	struct output *output;
	struct guard *guard;
	struct trace *trace;
	struct network *network;
	struct network_log refusals;
};

static void run_cleanup(struct run *run)
{
	network_log_cleanup(&run->refusals);
	network_cleanup(&run->network);
	trace_cleanup(&run->trace);
	guard_cleanup(&run->guard);
	output_cleanup(&run->output);
	strings_cleanup(&run->command);
	pipeline_cleanup(&run->pipeline);
}

/* Clears away what killed runs left. */
static void sweep(void)
{
	mountpoints_sweep();
	scratch_sweep();
	drafts_recover();
}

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

/* The places whose files take memory. */
static void list_temporary(const struct pipeline *pipeline, struct strings *targets)
{
	VEC_EACH (op, &pipeline->plan->ops) {
		const struct source *source = op->source;
		bool is_draft = pipeline->draft && source == pipeline->sources->workspace;

		if (op_is_writable(op) &&
		    (source->kind == SOURCE_TMPFS ||
		     (source->mode == MOUNT_OVERLAY && source_is_live(source) && !is_draft)))
			strings_add(targets, op->target);
	}
}

static int execute(struct run *run, struct outcome *outcome, struct error *error)
{
	struct pipeline *pipeline = &run->pipeline;
	const struct seccomp_policy *seccomp = &pipeline->policy->seccomp;
	AUTO(bwrap_call) struct bwrap_call call = BWRAP_CALL_NONE;
	AUTO(strings) struct strings environment = { 0 };
	AUTO(strings) struct strings temporary = { 0 };
	bool denies = seccomp->deny.count > 0;
	AUTO(fd) int denials = denies ? seccomp_filter_open_denials(seccomp, error) : -1;

	call.filter = run->trace ? trace_init_filter(run->trace) : -1;
	if ((denies && denials < 0) || bwrap_call_build(&call, pipeline->policy, pipeline->plan,
							&pipeline->overlay, error) < 0)
		return -1;
	environment_build(pipeline->policy, pipeline->plan, &environment);
	list_temporary(pipeline, &temporary);
	run->guard = guard_new(pipeline->plan);

	struct job job = {
		.policy = pipeline->policy,
		.call = &call,
		.command = &run->command,
		.environment = &environment,
		.directory = pipeline->sources->directory,
		.tmpfs = &temporary,
		.output = run->output,
		.guard = run->guard,
		.network = run->network,
		.draft = pipeline->draft,
		.trace = run->trace,
		.command_filter = run->trace ? trace_command_filter(run->trace) : denials,
		.files = pipeline->files,
		.reported = pipeline->report != NULL,
	};

	int result = supervise(&job, outcome, error);

	network_finish(run->network, &run->refusals);
	return result;
}

static int freeze_sources(struct content *content, struct sources *sources, struct error *error)
{
	AUTO(progress_line) struct progress_line display = progress_line_start();

	content->observer = &display.observer;

	int result = content_freeze(content, sources, error);

	content->observer = NULL;
	return result;
}

static int start_and_wait(struct run *run, const struct arguments *arguments,
			  struct outcome *outcome, struct error *error)
{
	struct pipeline *pipeline = &run->pipeline;
	AUTO(content) struct content content = { 0 };
	AUTO(mountpoints) struct mountpoints mountpoints = { 0 };

	/* The network's helper starts first, so that it is ready when the sandbox is. */
	if (pipeline_load(pipeline, arguments, error) < 0 ||
	    network_prepare(&pipeline->policy->network, &run->network, error) < 0)
		return -1;
	sweep();
	/* Output files must exist before the plan, to be protected by it. */
	if (output_open(&pipeline->policy->output, &run->output, error) < 0 ||
	    (pipeline->report &&
	     output_check_report(run->output, report_path(pipeline->report), error) < 0) ||
	    pipeline_plan(pipeline, arguments, true, error) < 0 ||
	    freeze_sources(&content, pipeline->sources, error) < 0 ||
	    mountpoints_make(&mountpoints, pipeline->plan, error) < 0 ||
	    (pipeline->draft &&
	     overlay_make_mountpoints(&pipeline->overlay, pipeline->plan, error) < 0))
		return -1;
	if (arguments_have(arguments, "trace") &&
	    trace_open(pipeline->policy, pipeline->plan, &run->trace, error) < 0)
		return -1;
	pipeline_print_warnings(pipeline);
	if (run->command.count == 0)
		choose_shell(pipeline->plan, &run->command);

	int result = execute(run, outcome, error);

	if (outcome->status == OUTCOME_REFUSED)
		return result;
	epilogue_print(pipeline, &run->command, run->guard, &run->refusals, outcome);
	if (run->trace)
		trace_print(run->trace, arguments);
	return pipeline->draft
		       ? result | epilogue_finish_draft(pipeline,
							arguments_value(arguments, "draft"), error)
		       : result;
}

static int write_report(const struct run *run, const struct outcome *outcome, struct error *error)
{
	const struct plan *plan = run->pipeline.plan;
	VEC(struct report_mount) mounts = { 0 };

	for (size_t i = 0; plan && i < plan->ops.count; i++) {
		const struct mount_op *op = &plan->ops.items[i];
		const struct source *source = op->source;
		bool is_system = !source->from.origin.file ||
				 (source->rule && source->rule->mode == MOUNT_MIRROR &&
				  source->from.built_in);

		if (op->kind == OP_SOURCE && source->kind != SOURCE_COPY && !is_system)
			VEC_PUSH(&mounts,
				 (struct report_mount){
					 source->path, op->target,
					 policy_mode_name(op->protection ? MOUNT_RO : source->mode),
					 source->digest });
	}

	AUTO(json) json_t *denied = network_log_json(&run->refusals);
	struct report_facts facts = {
		.command = &run->command,
		.labels = &run->pipeline.labels,
		.network_denied = denied,
		.mounts = mounts.items,
		.mount_count = mounts.count,
		.blocked = run->guard ? guard_blocked(run->guard) : NULL,
	};
	int result = report_write(run->pipeline.report, &facts, outcome, error);

	free(mounts.items);
	return result;
}

static int run_and_report(const struct arguments *arguments, struct outcome *outcome,
			  struct error *error)
{
	AUTO(run) struct run run = { 0 };
	const char *report = arguments_value(arguments, "report");

	VEC_EACH (word, &arguments->operands)
		strings_add(&run.command, *word);
	if (report && report_open(report, &run.pipeline.report, error) < 0)
		return -1;

	int result = start_and_wait(&run, arguments, outcome, error);

	return run.pipeline.report ? result | write_report(&run, outcome, error) : result;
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
	.flags = { policy_flags, pipeline_flags, trace_flags },
	.max_operands = SIZE_MAX,
	.wraps_command = true,
	.run = run,
};
