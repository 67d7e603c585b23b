#include "launcher/exec/exec.h"

#include <sys/socket.h>
#include <sys/wait.h>

#include "base/fd.h"

/* How long a subreaper gets to kill what is below it, before it is killed itself. */
static const uint64_t subreaper_patience = 2 * SECOND;

int exec_open(struct exec *exec, const struct exec_options *options, struct error *error)
{
	exec->options = *options;
	exec->setup = options->setup;
	exec->setup.announces_start = options->mode == STREAMS_DETACHED;
	exec->control.terminal = &exec->terminal;
	exec->control.limited = limits_need_watching(options->limits);
	exec->limits.policy = options->limits;
	exec->spec = exec_spec_write(options->directory, options->argv, options->environment);
	if (exec->spec < 0)
		return error_errno(error, ERROR_IO, "can't hand the command to the sandbox");
	terminal_prepare(&exec->terminal);
	if (jobcontrol_open(&exec->control, &exec->setup, error) < 0)
		return -1;
	if (options->argv->count == 0)
		return 0;
	if (options->mode != STREAMS_DETACHED &&
	    terminal_open(&exec->terminal, options->output, &exec->setup, error) < 0)
		return -1;
	exec->streams.mode = options->mode;
	return streams_open(&exec->streams, options->output, &exec->terminal,
			    limits_quota(&exec->limits), &exec->setup, error);
}

int exec_send(struct exec *exec, struct init_client *leader, int filter, struct error *error)
{
	struct message message = { .type = MESSAGE_SETUP, .setup = exec->setup };
	const int *inside = exec->streams.inside;
	int fds[MESSAGE_SLOTS] = { inside[0], inside[1], inside[2], exec->spec, filter };

	exec->control.init = exec->limits.init = exec->leader = leader;
	/* If bwrap has failed, its complaint says more than EPIPE. */
	if (protocol_send(leader->control, &message, fds) < 0 && errno != EPIPE &&
	    errno != ECONNRESET)
		return error_errno(error, ERROR_IO, "can't hand the command to the sandbox");
	streams_release(&exec->streams);
	return 0;
}

int exec_prepare(struct exec *exec, uint64_t deadline, struct error *error)
{
	AUTO(packet) struct packet answer = PACKET_EMPTY;
	int answered = init_client_expect(exec->leader, MESSAGE_PREPARED, deadline,
					  exec->options.directory, &answer, error);

	if (answered <= 0)
		return answered;
	exec->leader_inside = answer.message.leader;
	if (exec->leader->pidfd < 0 &&
	    (answered = init_client_adopt(exec->leader, &answer, error)) <= 0)
		return answered;
	if (exec->setup.wants_terminal &&
	    terminal_connect(&exec->terminal, fd_steal(&answer.fds[0]), limits_quota(&exec->limits),
			     error) < 0)
		return -1;
	return pipes_pass(exec->options.pipes, exec->leader, error) < 0 ? -1 : 1;
}

static struct loop_wait await_message(struct loop_source *source)
{
	return loop_readable(CONTAINER_OF(source, struct exec, messages)->leader->control);
}

static int take_message(struct loop_source *source, short events, struct error *error)
{
	struct exec *exec = CONTAINER_OF(source, struct exec, messages);
	AUTO(packet) struct packet packet = PACKET_EMPTY;
	const struct message *message = &packet.message;
	bool received = protocol_receive(exec->leader->control, &packet) > 0;

	(void)events;
	switch (received ? message->type : MESSAGE_TYPE_COUNT) {
	case MESSAGE_STOPPED:
		jobcontrol_follow_stop(&exec->control, message->signal.number);
		return 0;
	case MESSAGE_LISTENING:
		fd_cleanup(&exec->listener);
		exec->listener = fd_steal(&packet.fds[0]);
		return 0;
	case MESSAGE_STARTED:
		exec->announced = true;
		return 0;
	case MESSAGE_CLOSING:
		exec->is_closing = true;
		return 0;
	case MESSAGE_FAILED:
		exec->running = false;
		return init_client_failure(message, exec->options.directory, error);
	case MESSAGE_ENDED:
		exec->has_ending = true;
		exec->ending = message->ending;
		break;
	default:
		break;
	}
	exec->running = false;
	return 0;
}

static void visit_sources(struct exec *exec, bool add)
{
	struct loop_source *sources[] = {
		&exec->streams.relays[0].source,
		&exec->streams.relays[1].source,
		&exec->streams.relays[2].source,
		&exec->terminal.screen_source,
		&exec->terminal.keyboard_source,
		&exec->control.source,
		&exec->messages,
	};

	for (size_t i = 0; i < ARRAY_SIZE(sources); i++)
		if (add)
			loop_add(exec->loop, sources[i]);
		else
			loop_remove(exec->loop, sources[i]);
}

void exec_start(struct exec *exec, struct loop *loop, struct usage_monitor *monitor)
{
	exec->loop = loop;
	exec->limits.monitor = monitor;
	exec->messages = (struct loop_source){ await_message, take_message };
	exec->running = true;
	visit_sources(exec, true);
	jobcontrol_start(&exec->control);
	limits_start(&exec->limits);
	init_client_start(exec->leader, exec->limits.started);
	streams_give_up(&exec->streams);
}

int exec_wait(struct exec *exec, uint64_t deadline, struct error *error)
{
	deadline = clock_earlier(deadline, jobcontrol_settle(&exec->control));
	return loop_step(exec->loop, clock_earlier(deadline, limits_deadline(&exec->limits)),
			 error);
}

int exec_enforce(struct exec *exec, struct error *error)
{
	if (exec->running && limits_enforce(&exec->limits, error) < 0)
		return -1;
	return streams_check(&exec->streams, error);
}

void exec_stop(struct exec *exec)
{
	if (exec->options.argv->count > 0 && !exec->limits.terminated)
		jobcontrol_note_fatal(&exec->control, SIGTERM);
	limits_stop(&exec->limits);
}

static bool has_output_left(const struct exec *exec)
{
	return relay_is_open(&exec->streams.relays[1]) || relay_is_open(&exec->streams.relays[2]) ||
	       relay_is_open(&exec->terminal.screen);
}

/* Delivers the output that is still on its way. */
static int drain(struct exec *exec, struct loop *loop, struct error *error)
{
	uint64_t time_up = limits_drain_deadline(&exec->limits);

	loop_add(loop, &exec->streams.relays[1].source);
	loop_add(loop, &exec->streams.relays[2].source);
	loop_add(loop, &exec->terminal.screen_source);
	loop_add(loop, &exec->control.source);
	streams_drain(&exec->streams);
	relay_drain(&exec->terminal.screen);
	while (has_output_left(exec)) {
		uint64_t given_up = jobcontrol_drain_deadline(&exec->control);

		if (loop_step(loop, clock_earlier(time_up, given_up), error) < 0 ||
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

/* A subreaper kills all that is below it when its socket ends, unless the command has killed it. */
static void kill_all(const struct exec *exec)
{
	struct pollfd gone = { .fd = exec->leader->pidfd, .events = POLLIN };

	if (exec->options.mode != STREAMS_PASSED && shutdown(exec->leader->control, SHUT_RDWR) == 0)
		loop_poll(&gone, 1, clock_now() + subreaper_patience);
	init_client_kill(exec->leader);
	cgroup_kill_command(&exec->limits.monitor->cgroup);
}

void exec_end(struct exec *exec, struct outcome *outcome)
{
	visit_sources(exec, false);
	if (exec->has_ending)
		note_ending(&exec->ending, outcome);
	else
		kill_all(exec);
}

/* Copies the reading ends of the command's output, which draining will close. */
static void hold_outputs(const struct exec *exec, struct packet *release)
{
	const struct relay *relays[] = { &exec->streams.relays[1], &exec->streams.relays[2],
					 &exec->terminal.screen };

	release->message.type = MESSAGE_RELEASE;
	for (size_t i = 0; i < ARRAY_SIZE(relays); i++)
		if (relay_is_open(relays[i]))
			release->fds[i] = fd_duplicate(relays[i]->from);
}

int exec_conclude(struct exec *exec, struct loop *loop, struct outcome *outcome,
		  struct error *error)
{
	AUTO(packet) struct packet release = PACKET_EMPTY;

	if (exec->ending.lingers)
		hold_outputs(exec, &release);
	jobcontrol_note_end(&exec->control, outcome->signal);

	int result = drain(exec, loop, error);

	terminal_release_keyboard(&exec->terminal);
	jobcontrol_conclude(&exec->control, outcome);
	result |= limits_conclude(&exec->limits, exec->has_ending ? &exec->ending : NULL, outcome,
				  error);
	if (outcome->limit)
		outcome->status = OUTCOME_LIMIT;
	if (!exec->ending.lingers)
		return result;
	/* Whoever ends a command means all of it. */
	if (result < 0 || outcome->limit || exec->control.ends_by_signal)
		kill_all(exec);
	else
		protocol_send(exec->leader->control, &release.message, release.fds);
	return result;
}

void exec_cleanup(struct exec *exec)
{
	terminal_cleanup(&exec->terminal);
	streams_cleanup(&exec->streams);
	jobcontrol_cleanup(&exec->control);
	limits_cleanup(&exec->limits);
	fd_cleanup(&exec->spec);
	fd_cleanup(&exec->listener);
}
