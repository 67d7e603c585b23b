#include <string.h>

#include "launcher/cli/daemon.h"
#include "launcher/cli/epilogue.h"
#include "launcher/cli/launch-flags.h"
#include "launcher/cli/libraries.h"
#include "launcher/cli/owning.h"
#include "launcher/cli/print.h"
#include "launcher/cli/transcript.h"
#include "launcher/exec/enter.h"
#include "launcher/net/log.h"

/* What the flags come to. */
struct invocation {
	struct enter_options options;
	struct strings argv;
	struct strings variables;
	struct strings labels;
	struct pipes pipes;
	struct daemon daemon;
	struct report *report;
};

static void invocation_cleanup(struct invocation *invocation)
{
	strings_cleanup(&invocation->argv);
	strings_cleanup(&invocation->variables);
	strings_cleanup(&invocation->labels);
	pipes_cleanup(&invocation->pipes);
	daemon_cleanup(&invocation->daemon);
	report_cleanup(&invocation->report);
}

static int read_variables(const struct arguments *arguments, struct strings *variables,
			  struct error *error)
{
	arguments_values(arguments, "env", variables);
	VEC_EACH (variable, variables)
		if (strcspn(*variable, "=") == 0) {
			error_set(error, ERROR_USAGE, "--env takes NAME or NAME=VALUE, not \"%s\"",
				  *variable);
			return error_hint(error, "as in -e CI=1");
		}
	return 0;
}

static int read_flags(struct invocation *invocation, const struct arguments *arguments,
		      struct error *error)
{
	struct enter_options *options = &invocation->options;
	const char *report = arguments_value(arguments, "report");

	*options = (struct enter_options){ .name = arguments->operands.items[0],
					   .argv = &invocation->argv,
					   .pipes = &invocation->pipes,
					   .directory = arguments_value(arguments, "directory"),
					   .variables = &invocation->variables,
					   .timeout = LIMIT_NONE,
					   .memory = LIMIT_NONE,
					   .detach = arguments_have(arguments, "detach") };
	for (size_t i = 1; i < arguments->operands.count; i++)
		strings_add(&invocation->argv, arguments->operands.items[i]);
	pipes_find(&invocation->pipes, &invocation->argv);
	if (options->detach && daemon_fork(&invocation->daemon, error) < 0)
		return -1;
	VEC_EACH (fd, &invocation->pipes.fds)
		daemon_disown(&invocation->daemon, *fd);
	/* An earlier report stays, until it is known that the sandbox can't write there. */
	if (report && (libraries_load(error) < 0 ||
		       report_open(report, true, &invocation->report, error) < 0))
		return -1;
	options->report = report ? report_path(invocation->report) : NULL;
	return read_variables(arguments, &invocation->variables, error) |
	       launch_read_labels(arguments, &invocation->labels, error) |
	       arguments_time(arguments, "timeout", &options->timeout, error) |
	       arguments_size(arguments, "memory", &options->memory, error);
}

static int run_command(struct enter *enter, struct invocation *invocation, struct outcome *outcome,
		       struct error *error)
{
	owning_print_command_warnings(&invocation->argv, &invocation->pipes);
	jobcontrol_block_signals();
	if (enter_prepare(enter, &invocation->options, outcome, error) < 0 ||
	    (invocation->report && report_remove_earlier(invocation->report, error) < 0)) {
		if (!jobcontrol_conclude_early(outcome))
			return -1;
		/* The signal is why it failed. */
		error_cleanup(error);
		return 0;
	}
	if (enter_start(enter, error) && !daemon_announce(&invocation->daemon))
		exec_stop(&enter->exec);
	return enter_finish(enter, outcome, error);
}

static struct network_log refusals_of(const struct enter *enter)
{
	struct network_log log = { 0 };

	network_log_read(&log, enter->summary.fds[SLOT_REFUSALS], DENY_TABLE_ALL, 0);
	return log;
}

static void print_refusals(const struct enter *enter)
{
	AUTO(network_log) struct network_log refusals = refusals_of(enter);
	AUTO(strings) struct strings lines = { 0 };

	network_log_lines(&refusals, enter->client.name, &lines);
	VEC_EACH (line, &lines)
		print_notice("%s", *line);
}

static void print_summary(const struct enter *enter, const struct outcome *outcome)
{
	AUTO(strings) struct strings lines = { 0 };

	control_packet_words(&enter->summary, WORD_NOTICE, &lines);
	VEC_EACH (line, &lines)
		print_aside("%s", *line);
	print_refusals(enter);
	if (outcome->sandbox_ended && outcome->status == OUTCOME_SIGNALED)
		print_notice("the sandbox %s has ended", enter->client.name);
	epilogue_print_limit(outcome, "command");
}

static int write_report(const struct enter *enter, const struct invocation *invocation,
			const struct outcome *outcome, struct error *error)
{
	const char *text = control_packet_word(&enter->summary, WORD_MOUNTS);
	AUTO(json) json_t *mounts = text ? json_loads(text, 0, NULL) : NULL;
	AUTO(strings) struct strings blocked = { 0 };
	AUTO(network_log) struct network_log refusals = refusals_of(enter);
	AUTO(json) json_t *denied = network_log_json(&refusals, NULL);
	struct report_facts facts = {
		.command = enter->argv.count > 0 ? &enter->argv : &invocation->argv,
		.labels = &invocation->labels,
		.mounts = mounts,
		.network_denied = denied,
		.blocked = &blocked,
	};

	control_packet_words(&enter->summary, WORD_BLOCKED, &blocked);
	return report_write(invocation->report, &facts, outcome, error);
}

static int exec_and_report(const struct arguments *arguments, struct outcome *outcome,
			   struct error *error)
{
	AUTO(invocation) struct invocation invocation = { .daemon = DAEMON_NONE };
	AUTO(enter) struct enter enter = enter_none();
	int result = read_flags(&invocation, arguments, error);

	if (result == 0)
		result = run_command(&enter, &invocation, outcome, error);
	exec_cleanup(&enter.exec);

	const struct fault *fault = result < 0 ? error->faults.items : NULL;

	if (fault && fault->code == ERROR_SANDBOX_UNKNOWN)
		transcript_print_saved(invocation.options.name, false);
	if (outcome->status != OUTCOME_REFUSED && epilogue_may_print(outcome))
		print_summary(&enter, outcome);
	/* That conflict is the refusal of the report's place. */
	if (!invocation.report || (fault && fault->code == ERROR_POLICY_CONFLICT))
		return result;
	return result | write_report(&enter, &invocation, outcome, error);
}

static int exec(const struct arguments *arguments, struct error *error)
{
	AUTO(outcome) struct outcome outcome = { 0 };

	return exec_and_report(arguments, &outcome, error) < 0 ? -1 : outcome_exit_status(&outcome);
}

static const struct flag flags[] = {
	{ "env", 'e', "NAME[=VALUE]", "keep a variable, or set it" },
	{ "timeout", 0, "TIME", "end the command after this long, such as 90s or 10m" },
	{ "memory", 0, "SIZE", "end the command if it uses more, such as 512M or 2G" },
	{ "report", 0, "FILE", "write how the command ended, as JSON" },
	{ "label", 0, "KEY=VALUE", "add this to the report" },
	{ "detach", 'd', NULL, "return once it has started; only output to a file is kept" },
	{ 0 },
};

const struct command command_exec = {
	.name = "exec",
	.operands = "NAME [--] [COMMAND...]",
	.summary = "Run a command, or your shell, in a sandbox that is running",
	.details =
		"Options end at the command. The exit statuses are those of run. Files, background\n"
		"processes and ports last from one command to the next.\n",
	.flags = { directory_flags, flags },
	.min_operands = 1,
	.max_operands = SIZE_MAX,
	.wraps_command = true,
	.run = exec,
};
