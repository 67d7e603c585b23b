#include "launcher/sandbox/owner.h"

#include <unistd.h>

#include "base/fd.h"
#include "base/path.h"
#include "launcher/init/landlock.h"
#include "launcher/launch/environment.h"
#include "launcher/seccomp/seccomp.h"

int owner_claim(struct owner *owner, const char *name, struct error *error)
{
	owner->name = xstrdup(name);
	return control_server_open(&owner->requests.server, name, error);
}

const char *owner_name(struct owner *owner)
{
	if (!owner->name)
		owner->name = xasprintf("run-%d", getpid());
	return owner->name;
}

/* Nobody waits for that name, so a run does not depend on getting it. */
static void claim_any_name(struct owner *owner)
{
	AUTO(error) struct error done_without = { 0 };

	if (owner->requests.server.listener < 0)
		control_server_open(&owner->requests.server, owner_name(owner), &done_without);
}

static int open_exec(struct owner *owner, const struct launch *launch, struct error *error)
{
	const struct owner_options *options = &owner->options;
	const struct policy *policy = launch->policy;

	owner->directory = path_join(launch->sources->directory,
				     options->directory ? options->directory : ".");
	environment_build(policy, launch->plan, &owner->environment);
	if (launch->monitored.tools.count > 0)
		environment_monitor_path(policy, launch->plan, &owner->environment);
	environment_change_directory(&owner->environment, launch->sources->directory,
				     owner->directory);

	struct exec_options exec = {
		.argv = options->argv,
		.environment = &owner->environment,
		.directory = owner->directory,
		.limits = &policy->limits,
		.output = launch->output,
		.pipes = options->pipes,
		.setup = { .files = launch->files,
			   .scopes_sockets = policy->network.mode == NETWORK_HOST &&
					     landlock_can_scope_sockets() },
	};

	return exec_open(&owner->exec, &exec, error);
}

static int send_setup(struct owner *owner, struct error *error)
{
	struct sandbox *sandbox = &owner->sandbox;
	struct seccomp_policy seccomp = sandbox->launch->policy->seccomp;

	seccomp.suspends_rename = sandbox->renames_directories;

	bool denies = !sandbox->trace && filter_has_denials(&seccomp);
	AUTO(fd) int denials = denies ? seccomp_filter_open_denials(&seccomp, error) : -1;

	if (denies && denials < 0)
		return -1;
	owner->exec.setup.wants_listener = sandbox_suspends_calls(sandbox);
	owner->exec.setup.limits = usage_monitor_process_limits(&sandbox->monitor);
	owner->exec.setup.wants_small_pages =
		sandbox->monitor.cgroup.fd < 0 &&
		usage_monitor_needs_small_pages(sandbox->monitor.limits->memory.value);
	return exec_send(&owner->exec, &sandbox->init,
			 sandbox->trace ? trace_command_filter(sandbox->trace) : denials, error);
}

static int refuse_killed(struct error *error)
{
	return error_set(error, ERROR_SANDBOX_UNAVAILABLE, "the sandbox's init was killed");
}

int owner_start(struct owner *owner, const struct launch *launch,
		const struct owner_options *options, struct outcome *outcome, struct error *error)
{
	struct sandbox *sandbox = &owner->sandbox;

	owner->options = *options;
	if (open_exec(owner, launch, error) < 0 || sandbox_start(sandbox, launch, error) < 0)
		return -1;
	outcome->abstract_sockets_open =
		launch->policy->network.mode == NETWORK_HOST && !owner->exec.setup.scopes_sockets;
	/* The request goes first, so that the init finds it waiting. */
	if (send_setup(owner, error) < 0 || sandbox_verify(sandbox, error) < 0)
		return -1;

	int prepared = exec_prepare(&owner->exec, sandbox->deadline, error);

	if (prepared <= 0)
		return prepared == 0 ? refuse_killed(error) : -1;
	if (results_attach(&owner->results, launch->policy, sandbox->init.root, error) < 0 ||
	    output_start(launch->output, error) < 0)
		return -1;
	return launch->draft ? draft_attach(launch->draft, sandbox->init.pid, error) : 0;
}

static void stop_for(struct owner *owner, enum owner_reason reason)
{
	if (owner->reason == OWNER_UNPROMPTED)
		owner->reason = reason;
	owner->requests.is_stopping = true;
	exec_stop(&owner->exec);
}

static struct loop_wait await_parent(struct loop_source *source)
{
	const struct owner *owner = CONTAINER_OF(source, struct owner, parent_source);

	return loop_readable(owner->requests.is_stopping ? -1 : owner->options.parent);
}

static int follow_parent(struct loop_source *source, short events, struct error *error)
{
	(void)events;
	(void)error;
	stop_for(CONTAINER_OF(source, struct owner, parent_source), OWNER_ORPHANED);
	return 0;
}

static void open_to_clients(struct owner *owner, const struct outcome *outcome)
{
	struct requests *requests = &owner->requests;

	claim_any_name(owner);
	requests->sandbox = &owner->sandbox;
	requests->own = &owner->exec;
	requests->advisor = owner->options.advisor;
	owner->idle_since = owner->exec.limits.started;
	requests->abstract_sockets_open = outcome->abstract_sockets_open;
	requests_join(requests);
	owner->parent_source = (struct loop_source){ await_parent, follow_parent };
	loop_add(&owner->sandbox.loop, &owner->parent_source);
}

static uint64_t idle_deadline(const struct owner *owner)
{
	return owner->requests.is_stopping
		       ? NEVER
		       : clock_after(owner->idle_since, owner->options.idle_timeout);
}

static void follow_clients(struct owner *owner)
{
	bool has_command = owner->options.argv->count > 0;

	if (requests_are_busy(&owner->requests)) {
		owner->idle_since = NEVER;
		limits_wake(&owner->exec.limits);
	} else if (owner->idle_since == NEVER) {
		owner->idle_since = clock_now();
	}
	/* A signal is its command's. With none, it is meant for the sandbox. */
	if (owner->exec.limits.terminated)
		owner->requests.is_stopping = true;
	else if (owner->requests.is_stopping || (!has_command && owner->exec.control.fatal))
		stop_for(owner, OWNER_ASKED);
	else if (clock_now() >= idle_deadline(owner))
		stop_for(owner, OWNER_IDLE);
}

static int step(struct owner *owner, struct error *error)
{
	struct sandbox *sandbox = &owner->sandbox;
	struct exec *exec = &owner->exec;

	if (exec_wait(exec, idle_deadline(owner), error) < 0)
		return -1;
	if (exec->listener >= 0 &&
	    notifier_attach(&sandbox->notifier, fd_steal(&exec->listener), error) < 0)
		return -1;
	/* The host went on changing files while pinwrap was stopped. */
	if (exec->control.resumes && guard_check(sandbox->guard, error) < 0)
		return -1;
	if (exec_enforce(exec, error) < 0)
		return -1;
	/* Last, as a reading that finds no process ends the readings, and a client may be slow. */
	follow_clients(owner);
	return 0;
}

int owner_serve(struct owner *owner, struct outcome *outcome, struct error *error)
{
	struct sandbox *sandbox = &owner->sandbox;
	const struct launch *launch = sandbox->launch;
	struct exec *exec = &owner->exec;
	AUTO(loop) struct loop draining = { 0 };
	int result = 0;

	exec_start(exec, &sandbox->loop, &sandbox->monitor);
	sandbox_end_setup(sandbox);
	open_to_clients(owner, outcome);
	follow_clients(owner);
	while (exec->running && result == 0)
		result = step(owner, error);
	renamer_leave(&sandbox->renamer);
	requests_end_copies(&owner->requests);
	exec_end(exec, outcome);
	lookup_monitor_take(&launch->monitored, sandbox->init.root, &owner->seen);
	result |= guard_finish(sandbox->guard, error);
	if (result == 0 && (exec->has_ending || exec->limits.killed))
		requests_tell_ending(&owner->requests);
	control_server_join(&owner->requests.server, &draining);
	result |= exec_conclude(exec, &draining, outcome, error);
	if (result == 0 && !outcome->limit && !exec->has_ending)
		result = refuse_killed(error);
	if (result == 0)
		result = results_collect(&owner->results, launch->policy, launch->output, outcome,
					 error);
	if (result < 0)
		outcome->status = OUTCOME_FAILED;
	return result;
}

/* A longer run may have much memory to give back, and a draft's layers are read next. */
static bool mounts_may_linger(const struct owner *owner, const struct outcome *outcome)
{
	return owner->exec.has_ending && outcome->usage.wall_ns < 50 * MILLISECOND &&
	       !owner->sandbox.launch->draft;
}

void owner_stop(struct owner *owner, const struct outcome *outcome, struct sandbox_exit *unawaited)
{
	exec_cleanup(&owner->exec);
	results_cleanup(&owner->results);
	sandbox_stop(&owner->sandbox, mounts_may_linger(owner, outcome) ? unawaited : NULL);
}

void owner_cleanup(struct owner *owner)
{
	exec_cleanup(&owner->exec);
	results_cleanup(&owner->results);
	sandbox_cleanup(&owner->sandbox);
	control_server_cleanup(&owner->requests.server);
	lookups_cleanup(&owner->seen);
	strings_cleanup(&owner->environment);
	free(owner->directory);
	free(owner->name);
}
