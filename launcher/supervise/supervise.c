#include "launcher/supervise/supervise.h"

#include <sys/wait.h>

#include "base/clock.h"
#include "base/fd.h"
#include "launcher/init/landlock.h"
#include "launcher/report/results.h"
#include "launcher/supervise/watch.h"

static const uint64_t short_run = 50 * MILLISECOND;

static void watch_cleanup(struct watch *watch)
{
	terminal_cleanup(&watch->terminal);
	fd_cleanup(&watch->workspace);
	usage_monitor_detach(&watch->monitor);
	sandbox_cleanup(&watch->sandbox);
	usage_monitor_cleanup(&watch->monitor);
	streams_cleanup(&watch->streams);
	jobcontrol_cleanup(&watch->control);
}

/* The orders wait in the socket, so the init needs no round trip for them. */
static int send_setup(struct watch *watch, const struct message *message, struct error *error)
{
	const struct job *job = watch->job;
	const int *inside = watch->streams.inside;
	AUTO(fd) int launch = exec_spec_write(job->directory, job->command, job->environment);
	int fds[MESSAGE_SLOTS] = { inside[0], inside[1], inside[2], launch, job->command_filter };

	/* If bwrap has failed already, its complaint says more than EPIPE. */
	if (launch < 0 || (protocol_send(watch->sandbox.control, message, fds) < 0 &&
			   errno != EPIPE && errno != ECONNRESET))
		return error_errno(error, ERROR_IO, "can't hand the command to the sandbox");
	streams_release(&watch->streams);
	return 0;
}

static int launch(struct watch *watch, struct outcome *outcome, struct error *error)
{
	const struct job *job = watch->job;
	struct message message = { .type = MESSAGE_SETUP };
	struct setup *setup = &message.setup;

	if (job->policy->network.mode == NETWORK_HOST) {
		setup->scopes_sockets = landlock_can_scope_sockets();
		outcome->abstract_sockets_open = !setup->scopes_sockets;
	}
	setup->files = job->files;
	setup->wants_listener = job->trace != NULL;
	watch->control.limited = limits_need_watching(&job->policy->limits);
	if (jobcontrol_open(&watch->control, setup, error) < 0 ||
	    terminal_open(&watch->terminal, job->output, setup, error) < 0 ||
	    streams_open(&watch->streams, job->output, &watch->terminal,
			 limits_quota(&watch->limits), setup, error) < 0 ||
	    usage_monitor_open(&watch->monitor, job, setup, error) < 0 ||
	    sandbox_spawn(&watch->sandbox, job->call, watch->monitor.cgroup.fd, error) < 0)
		return -1;
	return send_setup(watch, &message, error);
}

/* All that must hold before the command runs. */
static int attach(struct watch *watch, struct error *error)
{
	const struct job *job = watch->job;
	int *fds = watch->sandbox.ready.fds;

	if (sandbox_accept(&watch->sandbox, job->directory, error) < 0)
		return -1;
	if (guard_attach(job->guard, fds[READY_ROOT], fds[READY_MOUNT_NAMESPACE], error) < 0)
		return -1;
	if (usage_monitor_attach(&watch->monitor, &watch->sandbox, error) < 0)
		return -1;
	if (network_attach(job->network, fds[READY_NETWORK_NAMESPACE], NEVER, error) < 0 ||
	    results_attach(job, fds[READY_ROOT], &watch->workspace, error) < 0)
		return -1;
	if (fds[READY_TERMINAL] >= 0 &&
	    terminal_connect(&watch->terminal, fd_steal(&fds[READY_TERMINAL]),
			     limits_quota(&watch->limits), error) < 0)
		return -1;
	if (output_start(job->output, error) < 0)
		return -1;
	return job->draft ? draft_attach(job->draft, watch->sandbox.ready.sender, error) : 0;
}

static void note_ending(const struct ending *ending, struct outcome *outcome)
{
	outcome->ended = true;
	outcome->exec_errno = ending->exec_errno;
	outcome->signal = WIFSIGNALED(ending->status) ? WTERMSIG(ending->status) : 0;
	outcome->exit_code = outcome->signal ? 0 : WEXITSTATUS(ending->status);
	outcome->status = outcome->signal ? OUTCOME_SIGNALED : OUTCOME_EXITED;
}

static int run(struct watch *watch, struct outcome *outcome, struct error *error)
{
	const struct job *job = watch->job;

	jobcontrol_start(&watch->control);
	limits_start(&watch->limits);
	sandbox_start(&watch->sandbox, watch->limits.started);

	int result = watch_command(watch, error);

	if (watch->reported)
		note_ending(&watch->ending, outcome);
	else
		sandbox_kill(&watch->sandbox);
	if (guard_finish(job->guard, error) < 0)
		result = -1;
	if (watch_drain(watch, error) < 0)
		result = -1;
	terminal_release_keyboard(&watch->terminal);
	jobcontrol_conclude(&watch->control, outcome);
	limits_conclude(&watch->limits, watch->reported ? &watch->ending : NULL, outcome);
	/* A longer run may have much memory to give back, and a draft's layers are read next. */
	watch->sandbox.mounts_may_linger = outcome->usage.wall_ns < short_run && !job->draft;
	if (outcome->limit)
		outcome->status = OUTCOME_LIMIT;
	else if (result == 0 && !watch->reported)
		result = error_set(error, ERROR_SANDBOX_UNAVAILABLE,
				   "the sandbox's init was killed");
	if (result == 0)
		result = results_collect(job, watch->workspace, outcome, error);
	if (result < 0)
		outcome->status = OUTCOME_FAILED;
	return result;
}

int supervise(const struct job *job, struct outcome *outcome, struct error *error)
{
	AUTO(watch)
	struct watch watch = {
		.job = job,
		.workspace = -1,
		.sandbox = SANDBOX_EMPTY,
		.terminal = TERMINAL_EMPTY,
		.streams = STREAMS_EMPTY,
		.monitor = USAGE_MONITOR_EMPTY,
		.limits = { .policy = &job->policy->limits,
			    .sandbox = &watch.sandbox,
			    .monitor = &watch.monitor },
		.control = { .sandbox = &watch.sandbox,
			     .terminal = &watch.terminal,
			     .signals = -1 },
	};
	int early_signal = launch(&watch, outcome, error) < 0 ? -1 : watch_setup(&watch, error);

	if (early_signal > 0) {
		*outcome = (struct outcome){ .status = OUTCOME_SIGNALED,
					     .ended = true,
					     .signal = early_signal };
		jobcontrol_conclude(&watch.control, outcome);
		return 0;
	}
	if (early_signal < 0 || attach(&watch, error) < 0)
		return -1;
	return run(&watch, outcome, error);
}
