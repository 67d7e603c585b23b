#include "launcher/exec/enter.h"

#include <unistd.h>

#include "base/fd.h"
#include "base/path.h"
#include "base/signals.h"
#include "launcher/launch/environment.h"
#include "launcher/limits/amount.h"

/* The outcome is known by then, so an owner that hangs may not hold it up for long. */
static const uint64_t summary_patience = 10 * SECOND;

struct enter enter_none(void)
{
	return (struct enter){ .client = CONTROL_CLIENT_NONE,
			       .subreaper = INIT_CLIENT_NONE,
			       .monitor = USAGE_MONITOR_EMPTY,
			       .exec = EXEC_NONE,
			       .summary = control_packet_of(CONTROL_DONE) };
}

static int ask_admission(struct enter *enter, const struct enter_options *options,
			 struct control_packet *admitted, struct error *error)
{
	AUTO(control_packet) struct control_packet request = control_packet_of(CONTROL_ENTER);

	control_packet_add_all(&request, WORD_ARGUMENT, options->argv);
	control_packet_add(&request, WORD_REPORT, options->report);
	if (control_client_call(&enter->client, options->name, &request, admitted, error) < 0)
		return -1;
	enter->subreaper.control = fd_steal(&admitted->fds[SLOT_SUBREAPER]);
	enter->subreaper.root = fd_steal(&admitted->fds[SLOT_ROOT]);
	if (control_packet_word(admitted, WORD_DIRECTORY) &&
	    control_packet_word(admitted, WORD_SHELL))
		return 0;
	return error_set(error, ERROR_SANDBOX_UNAVAILABLE, "can't understand the sandbox %s",
			 options->name);
}

static void choose_command(struct enter *enter, const struct enter_options *options,
			   const struct control_packet *admitted)
{
	const char *usual = control_packet_word(admitted, WORD_DIRECTORY);
	AUTO(strings) struct strings variables = { 0 };

	VEC_EACH (word, options->argv)
		strings_add(&enter->argv, *word);
	if (enter->argv.count == 0)
		control_packet_words(admitted, WORD_SHELL, &enter->argv);
	enter->directory = path_join(usual, options->directory ? options->directory : ".");
	control_packet_words(admitted, WORD_VARIABLE, &enter->environment);
	environment_change_directory(&enter->environment, usual, enter->directory);
	if (isatty(STDIN_FILENO) || isatty(STDOUT_FILENO) || isatty(STDERR_FILENO))
		control_packet_words(admitted, WORD_TERMINAL, &variables);
	VEC_EACH (variable, options->variables)
		strings_add(&variables, *variable);
	environment_amend(&enter->environment, &variables);
}

/* Those left at LIMIT_NONE are shared by the whole sandbox, and its owner enforces them. */
static struct limits_policy limits_of(const struct enter_options *options,
				      const struct admission *admission)
{
	return (struct limits_policy){ .timeout.value = options->timeout,
				       .memory.value =
					       amount_least(options->memory, admission->memory),
				       .grace.value = admission->grace,
				       .file_size.value = admission->limits.file_size,
				       .output.value = admission->output,
				       .cpu_time.value = LIMIT_NONE,
				       .processes.value = admission->processes,
				       .tmp_size.value = LIMIT_NONE,
				       .disk.value = LIMIT_NONE };
}

static int hand_over(struct enter *enter, const struct enter_options *options,
		     const struct control_packet *admitted, struct error *error)
{
	struct exec_options exec = {
		.argv = &enter->argv,
		.environment = &enter->environment,
		.directory = enter->directory,
		.limits = &enter->limits,
		.pipes = options->pipes,
		.mode = options->detach ? STREAMS_DETACHED : STREAMS_CARRIED,
		.setup = { .files = enter->files,
			   .limits = admitted->message.admission.limits,
			   .wants_small_pages =
				   admitted->fds[SLOT_CGROUP] < 0 &&
				   usage_monitor_needs_small_pages(enter->limits.memory.value) },
	};

	if (exec_open(&enter->exec, &exec, error) < 0 ||
	    exec_send(&enter->exec, &enter->subreaper, -1, error) < 0)
		return -1;

	int prepared = exec_prepare(&enter->exec, clock_now() + CONTROL_PATIENCE, error);

	if (prepared != 0)
		return prepared < 0 ? -1 : 0;
	error_set(error, ERROR_SANDBOX_UNKNOWN,
		  "the sandbox %s ended, or reached a limit, before the command started",
		  options->name);
	return error_hint(error, "if \"pinwrap ps\" still lists it, run the command again");
}

int enter_prepare(struct enter *enter, const struct enter_options *options, struct outcome *outcome,
		  struct error *error)
{
	AUTO(control_packet) struct control_packet admitted = control_packet_of(CONTROL_DONE);
	const struct admission *admission = &admitted.message.admission;

	/* Descriptors that wait in any of this user's sockets count against it. */
	enter->files = fd_raise_limit();
	if (ask_admission(enter, options, &admitted, error) < 0)
		return -1;
	choose_command(enter, options, &admitted);
	enter->is_reported = options->report != NULL;
	enter->needs_judging = admission->needs_judging;
	enter->may_have_notices = admission->may_have_notices;
	enter->limits = limits_of(options, admission);
	outcome->abstract_sockets_open = admission->abstract_sockets_open;
	control_packet_words(&admitted, WORD_WRITABLE, &enter->monitor.writable);
	if (hand_over(enter, options, &admitted, error) < 0)
		return -1;

	int cgroup = admitted.fds[SLOT_CGROUP];
	struct usage_command usage = {
		.limits = &enter->limits,
		.is_wanted = options->report || (cgroup >= 0 && admission->needs_cgroup),
		.subreaper = &enter->subreaper,
		.subreaper_inside = enter->exec.leader_inside,
		.cgroup = cgroup,
	};

	return usage_monitor_follow(&enter->monitor, &usage, error);
}

static void step(struct enter *enter, struct error *error)
{
	if (exec_wait(&enter->exec, NEVER, error) < 0 || exec_enforce(&enter->exec, error) < 0)
		enter->result = -1;
}

bool enter_start(struct enter *enter, struct error *error)
{
	exec_start(&enter->exec, &enter->loop, &enter->monitor);
	while (enter->exec.running && enter->result == 0 && !enter->exec.announced)
		step(enter, error);
	return enter->exec.announced;
}

/* Its files may have passed the sandbox's limit since the owner's last reading. */
static int ask_verdict(struct enter *enter, struct error *error)
{
	AUTO(control_packet) struct control_packet request = control_packet_of(CONTROL_JUDGE);
	AUTO(control_packet) struct control_packet answer = control_packet_of(CONTROL_DONE);

	request.message.ended.moment = clock_now();
	request.message.ended.subreaper = enter->exec.leader_inside;
	do {
		control_packet_cleanup(&answer);
		if (control_client_ask(&enter->client, &request, clock_now() + summary_patience,
				       &answer, error) < 0)
			return -1;
	} while (answer.message.type == CONTROL_DONE && answer.message.verdict.is_pending);
	if (answer.message.type == CONTROL_ENDING) {
		enter->summary = answer;
		answer = control_packet_of(CONTROL_DONE);
	} else if (answer.message.verdict.cause < EVICTION_CAUSE_COUNT) {
		limits_note_eviction(&enter->exec.limits, answer.message.verdict.cause);
	}
	return 0;
}

/* An owner that answers says that the subreaper was killed on purpose, with the command. */
static int ask_summary(struct enter *enter, struct outcome *outcome, struct error *error)
{
	AUTO(control_packet) struct control_packet request = control_packet_of(CONTROL_FINISH);
	AUTO(error) struct error unanswered = { 0 };

	request.message.ending.exec_errno = outcome->exec_errno;
	request.message.ending.exit_code = outcome->exit_code;
	if (enter->summary.message.type == CONTROL_ENDING ||
	    control_client_ask(&enter->client, &request, clock_now() + summary_patience,
			       &enter->summary, &unanswered) == 0) {
		outcome->sandbox_ended = enter->summary.message.type == CONTROL_ENDING;
		if (!outcome->ended && !outcome->limit)
			outcome_note_signal(outcome, SIGKILL);
		return 0;
	}
	if (outcome->ended || outcome->limit)
		return enter->is_reported ? error_move(error, &unanswered) : 0;
	error_set(error, ERROR_SANDBOX_UNAVAILABLE, "the sandbox %s failed while the command ran",
		  enter->client.name);
	return error_hint(error, "unless it was killed, this tells why: pinwrap stop %s",
			  enter->client.name);
}

/* Until the init has reaped it, it would take one of the next command's processes. */
static void await_subreaper(const struct enter *enter)
{
	AUTO(string) char *path = xasprintf("proc/%d", enter->exec.leader_inside);
	uint64_t deadline = clock_now() + summary_patience;

	for (uint64_t pause = 50 * MICROSECOND;
	     faccessat(enter->subreaper.root, path, F_OK, 0) == 0 && clock_now() < deadline &&
	     !signals_pending_fatal();
	     pause = clock_earlier(2 * pause, 10 * MILLISECOND))
		signals_wait_readable(-1, clock_now() + pause);
}

int enter_finish(struct enter *enter, struct outcome *outcome, struct error *error)
{
	while (enter->exec.running && enter->result == 0)
		step(enter, error);
	exec_end(&enter->exec, outcome);
	if (enter->result == 0 && enter->needs_judging && outcome->ended)
		enter->result = ask_verdict(enter, error);

	int result = enter->result | exec_conclude(&enter->exec, &enter->loop, outcome, error);

	if (enter->limits.processes.value != LIMIT_NONE && !enter->exec.ending.lingers)
		await_subreaper(enter);

	/* Asking would be a tenth of a short command's time. */
	bool is_plain = outcome->status == OUTCOME_EXITED && outcome->exit_code == 0 &&
			!enter->is_reported && !enter->may_have_notices;

	if (result == 0 && !is_plain)
		result = ask_summary(enter, outcome, error);
	if (result < 0)
		outcome->status = OUTCOME_FAILED;
	return result;
}

void enter_cleanup(struct enter *enter)
{
	exec_cleanup(&enter->exec);
	init_client_leave(&enter->subreaper);
	usage_monitor_cleanup(&enter->monitor);
	control_client_cleanup(&enter->client);
	control_packet_cleanup(&enter->summary);
	strings_cleanup(&enter->argv);
	strings_cleanup(&enter->environment);
	loop_cleanup(&enter->loop);
	free(enter->directory);
}
