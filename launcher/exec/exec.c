#include "launcher/exec/exec.h"

#include <sys/wait.h>

#include "base/fd.h"
#include "launcher/init/landlock.h"
#include "launcher/launch/environment.h"
#include "launcher/report/results.h"
#include "launcher/seccomp/seccomp.h"

int exec_open(struct exec *exec, const struct launch *launch, const struct strings *argv,
	      struct error *error)
{
	const struct policy *policy = launch->policy;
	AUTO(strings) struct strings environment = { 0 };

	*exec = (struct exec){
		.launch = launch,
		.setup = { .files = launch->files,
			   .scopes_sockets = policy->network.mode == NETWORK_HOST &&
					     landlock_can_scope_sockets() },
		.terminal = TERMINAL_EMPTY,
		.streams = STREAMS_EMPTY,
		.control = { .terminal = &exec->terminal,
			     .limited = limits_need_watching(&policy->limits),
			     .signals = -1 },
		.limits.policy = &policy->limits,
		.workspace = -1,
	};
	environment_build(policy, launch->plan, &environment);
	if (launch->monitored.tools.count > 0)
		environment_monitor_path(policy, launch->plan, &environment);
	exec->spec = exec_spec_write(launch->sources->directory, argv, &environment);
	if (exec->spec < 0)
		return error_errno(error, ERROR_IO, "can't hand the command to the sandbox");
	if (jobcontrol_open(&exec->control, &exec->setup, error) < 0 ||
	    terminal_open(&exec->terminal, launch->output, &exec->setup, error) < 0)
		return -1;
	return streams_open(&exec->streams, launch->output, &exec->terminal,
			    limits_quota(&exec->limits), &exec->setup, error);
}

static int send_setup(struct exec *exec, struct error *error)
{
	const struct seccomp_policy *seccomp = &exec->launch->policy->seccomp;
	const struct trace *trace = exec->sandbox->trace;
	bool denies = !trace && seccomp->deny.count > 0;
	AUTO(fd) int denials = denies ? seccomp_filter_open_denials(seccomp, error) : -1;
	struct message message = { .type = MESSAGE_SETUP, .setup = exec->setup };
	const int *inside = exec->streams.inside;
	int fds[MESSAGE_SLOTS] = { inside[0], inside[1], inside[2], exec->spec,
				   trace ? trace_command_filter(trace) : denials };

	if (denies && denials < 0)
		return -1;
	message.setup.wants_listener = trace != NULL;
	usage_monitor_fill_setup(&exec->sandbox->monitor, &message.setup);
	/* If bwrap has failed, its complaint says more than EPIPE. */
	if (protocol_send(exec->sandbox->init.control, &message, fds) < 0 && errno != EPIPE &&
	    errno != ECONNRESET)
		return error_errno(error, ERROR_IO, "can't hand the command to the sandbox");
	streams_release(&exec->streams);
	return 0;
}

static int refuse_killed(struct error *error)
{
	return error_set(error, ERROR_SANDBOX_UNAVAILABLE, "the sandbox's init was killed");
}

/* All that can still refuse the command. */
static int prepare(struct exec *exec, struct error *error)
{
	const struct launch *launch = exec->launch;
	const struct init_client *init = &exec->sandbox->init;
	AUTO(packet) struct packet answer = PACKET_EMPTY;

	/* The request goes first, so that the init finds it waiting. */
	if (send_setup(exec, error) < 0 || sandbox_verify(exec->sandbox, error) < 0 ||
	    lookup_monitor_start(&launch->monitored, init->root, error) < 0)
		return -1;

	int answered = init_client_expect(init, MESSAGE_PREPARED, exec->sandbox->deadline,
					  launch->sources->directory, &answer, error);

	if (answered <= 0)
		return answered == 0 ? refuse_killed(error) : -1;
	if (exec->setup.wants_terminal &&
	    terminal_connect(&exec->terminal, fd_steal(&answer.fds[0]), limits_quota(&exec->limits),
			     error) < 0)
		return -1;
	if (exec->pipes && pipes_pass(exec->pipes, init, error) < 0)
		return -1;
	if (results_attach(launch->policy, init->root, &exec->workspace, error) < 0 ||
	    output_start(launch->output, error) < 0)
		return -1;
	return launch->draft ? draft_attach(launch->draft, init->pid, error) : 0;
}

static struct loop_wait await_message(struct loop_source *source)
{
	return loop_readable(CONTAINER_OF(source, struct exec, messages)->sandbox->init.control);
}

static int take_message(struct loop_source *source, short events, struct error *error)
{
	struct exec *exec = CONTAINER_OF(source, struct exec, messages);
	const struct sandbox *sandbox = exec->sandbox;
	AUTO(packet) struct packet packet = PACKET_EMPTY;
	const struct message *message = &packet.message;
	bool received = protocol_receive(sandbox->init.control, &packet) > 0;

	(void)events;
	if (received && message->type == MESSAGE_STOPPED) {
		jobcontrol_follow_stop(&exec->control, message->signal.number);
		return 0;
	}
	if (received && message->type == MESSAGE_LISTENING && sandbox->trace) {
		trace_attach(sandbox->trace, fd_steal(&packet.fds[0]), sandbox->init.root);
		return 0;
	}
	exec->running = false;
	if (received && message->type == MESSAGE_FAILED)
		return init_client_failure(message, exec->launch->sources->directory, error);
	exec->has_ending = received && message->type == MESSAGE_ENDED;
	if (exec->has_ending)
		exec->ending = message->ending;
	return 0;
}

static int step(struct exec *exec, struct error *error)
{
	struct sandbox *sandbox = exec->sandbox;
	uint64_t deadline =
		clock_earlier(jobcontrol_settle(&exec->control), limits_deadline(&exec->limits));

	if (loop_step(&sandbox->loop, deadline, error) < 0)
		return -1;
	/* The host went on changing files while pinwrap was stopped. */
	if (exec->control.resumes && guard_check(sandbox->guard, error) < 0)
		return -1;
	if (exec->running && limits_enforce(&exec->limits, error) < 0)
		return -1;
	return streams_check(&exec->streams, error);
}

/* From the command's start until the init reports its end, or is gone. */
static int supervise(struct exec *exec, struct error *error)
{
	struct loop *loop = &exec->sandbox->loop;
	struct loop_source *sources[] = {
		&exec->streams.relays[0].source,
		&exec->streams.relays[1].source,
		&exec->streams.relays[2].source,
		&exec->terminal.screen_source,
		&exec->terminal.keyboard_source,
		&exec->control.source,
		&exec->messages,
	};
	int result = 0;

	for (size_t i = 0; i < ARRAY_SIZE(sources); i++)
		loop_add(loop, sources[i]);
	jobcontrol_start(&exec->control);
	limits_start(&exec->limits);
	init_client_start(&exec->sandbox->init, exec->limits.started);
	sandbox_end_setup(exec->sandbox);
	for (exec->running = true; exec->running && result == 0;)
		result = step(exec, error);
	for (size_t i = 0; i < ARRAY_SIZE(sources); i++)
		loop_remove(loop, sources[i]);
	return result;
}

static bool has_output_left(const struct exec *exec)
{
	return relay_is_open(&exec->streams.relays[1]) || relay_is_open(&exec->streams.relays[2]) ||
	       relay_is_open(&exec->terminal.screen);
}

/* Delivers the output that is still on its way. */
static int drain(struct exec *exec, struct error *error)
{
	AUTO(loop) struct loop loop = { 0 };
	uint64_t time_up = limits_drain_deadline(&exec->limits);

	loop_add(&loop, &exec->streams.relays[1].source);
	loop_add(&loop, &exec->streams.relays[2].source);
	loop_add(&loop, &exec->terminal.screen_source);
	loop_add(&loop, &exec->control.source);
	streams_drain(&exec->streams);
	relay_drain(&exec->terminal.screen);
	while (has_output_left(exec)) {
		uint64_t given_up = jobcontrol_drain_deadline(&exec->control);

		if (loop_step(&loop, clock_earlier(time_up, given_up), error) < 0 ||
		    streams_check(&exec->streams, error) < 0)
			return -1;
		if (!has_output_left(exec) || clock_now() < clock_earlier(time_up, given_up))
			continue;
		if (time_up <= given_up)
			limits_note_late_reader(&exec->limits);
		else
			exec->control.cut_output = true;
		break;
	}
	return 0;
}

static void note_ending(const struct ending *ending, struct outcome *outcome)
{
	outcome->ended = true;
	outcome->exec_errno = ending->exec_errno;
	outcome->signal = WIFSIGNALED(ending->status) ? WTERMSIG(ending->status) : 0;
	outcome->exit_code = outcome->signal ? 0 : WEXITSTATUS(ending->status);
	outcome->status = outcome->signal ? OUTCOME_SIGNALED : OUTCOME_EXITED;
}

static int run(struct exec *exec, struct outcome *outcome, struct error *error)
{
	int result = supervise(exec, error);

	if (exec->has_ending)
		note_ending(&exec->ending, outcome);
	else
		init_client_kill(&exec->sandbox->init);
	result |= guard_finish(exec->sandbox->guard, error);
	jobcontrol_note_end(&exec->control, outcome->signal);
	result |= drain(exec, error);
	terminal_release_keyboard(&exec->terminal);
	jobcontrol_conclude(&exec->control, outcome);
	limits_conclude(&exec->limits, exec->has_ending ? &exec->ending : NULL, outcome);
	if (outcome->limit)
		outcome->status = OUTCOME_LIMIT;
	else if (result == 0 && !exec->has_ending)
		result = refuse_killed(error);
	if (result == 0)
		result = results_collect(exec->launch->policy, exec->launch->output,
					 exec->workspace, outcome, error);
	if (result < 0)
		outcome->status = OUTCOME_FAILED;
	return result;
}

int exec_run(struct exec *exec, struct sandbox *sandbox, struct outcome *outcome,
	     struct error *error)
{
	exec->sandbox = sandbox;
	exec->control.init = exec->limits.init = &sandbox->init;
	exec->limits.monitor = &sandbox->monitor;
	exec->messages = (struct loop_source){ await_message, take_message };
	outcome->abstract_sockets_open =
		exec->launch->policy->network.mode == NETWORK_HOST && !exec->setup.scopes_sockets;
	return prepare(exec, error) < 0 ? -1 : run(exec, outcome, error);
}

void exec_cleanup(struct exec *exec)
{
	terminal_cleanup(&exec->terminal);
	streams_cleanup(&exec->streams);
	jobcontrol_cleanup(&exec->control);
	fd_cleanup(&exec->spec);
	fd_cleanup(&exec->workspace);
}
