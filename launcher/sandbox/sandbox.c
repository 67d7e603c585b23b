#include "launcher/sandbox/sandbox.h"

#include <string.h>
#include <sys/socket.h>

#include "base/fd.h"
#include "base/message.h"
#include "launcher/bwrap/argv.h"
#include "launcher/bwrap/mounts.h"
#include "launcher/mount/verify.h"
#include "launcher/seccomp/seccomp.h"

static const uint64_t setup_patience = 30 * SECOND;

static int open_placeholders(struct sandbox *sandbox)
{
	AUTO(error) struct error done_without = { 0 };

	VEC_EACH (op, &sandbox->launch->plan->ops)
		if (op->kind == OP_HIDE_FILE)
			return scratch_create(&sandbox->placeholders, &done_without) < 0
				       ? -1
				       : sandbox->placeholders.fd;
	return -1;
}

/* A run's bwrap starts in the cgroup, if there is one. */
static int open_monitor(struct sandbox *sandbox, struct error *error)
{
	const struct launch *launch = sandbox->launch;

	return sandbox->monitor.limits
		       ? 0
		       : usage_monitor_open(&sandbox->monitor, &launch->policy->limits,
					    launch->options.is_shared ? USAGE_SHARED : USAGE_RUN,
					    launch->report != NULL, error);
}

static int start_bwrap(struct sandbox *sandbox, const char *program, const struct plan *plan,
		       struct error *error)
{
	AUTO(bwrap_call) struct bwrap_call call = BWRAP_CALL_NONE;
	AUTO(fd) int control = init_client_open(&sandbox->init, error);
	struct bwrap_request request = {
		.program = program,
		.policy = sandbox->launch->policy,
		.plan = plan,
		.method = sandbox->method,
		.leaves_userns_to_filter = sandbox->bwrap.cannot_disable_userns,
		.control = control,
		.filter = sandbox->trace ? trace_init_filter(sandbox->trace) : -1,
		.placeholders =
			sandbox->method == MOUNTS_SPELLED_OUT ? open_placeholders(sandbox) : -1,
	};

	if (control < 0 || bwrap_argv_build(&call, &request, error) < 0)
		return -1;
	return bwrap_child_start(
		&sandbox->bwrap, &call,
		sandbox->monitor.scope == USAGE_RUN ? sandbox->monitor.cgroup.fd : -1, error);
}

static void end_processes(struct sandbox *sandbox)
{
	free(STEAL(sandbox->outline));
	sandbox_end_setup(sandbox);
	init_client_cleanup(&sandbox->init);
	bwrap_child_cleanup(&sandbox->bwrap);
}

/* Nothing that bwrap does here touches the host, and no command starts unless the plan agrees. */
void sandbox_take_head_start(struct head_start *head_start, const struct launch *launch,
			     const char *bwrap, const struct plan *outline)
{
	struct sandbox *sandbox = CONTAINER_OF(head_start, struct sandbox, head_start);
	AUTO(error) struct error found_again_later = { 0 };

	/* A trace's filter needs the plan. */
	if (launch->options.method != MOUNTS_ATTACHED || launch->options.trace)
		return;
	sandbox->launch = launch;
	if (open_monitor(sandbox, &found_again_later) < 0)
		cgroup_cleanup(&sandbox->monitor.cgroup);
	else if (start_bwrap(sandbox, bwrap, outline, &found_again_later) == 0)
		sandbox->outline = bwrap_mounts_summary(bwrap, outline);
}

static int await_init(struct sandbox *sandbox, struct error *error)
{
	int ready = sandbox->init.pidfd >= 0
			    ? 1
			    : init_client_accept(&sandbox->init, sandbox->deadline, error);

	return ready == 0 ? bwrap_child_diagnose(&sandbox->bwrap, error) : ready < 0 ? -1 : 0;
}

static int open_guard(struct sandbox *sandbox, struct error *error)
{
	const struct launch *launch = sandbox->launch;

	git_session_open(&sandbox->git, &launch->git, launch->plan);
	return guard_open(launch->plan, &sandbox->git.client, &sandbox->guard, error);
}

static int attach(struct sandbox *sandbox, struct attacher_target target, struct error *error)
{
	const struct launch *launch = sandbox->launch;

	attachments_from_plan(&sandbox->attachments, launch->plan, sandbox->method);
	if (attacher_start(&sandbox->attacher, &sandbox->attachments, target, error) < 0 ||
	    (!sandbox->guard && open_guard(sandbox, error) < 0))
		return -1;
	return attacher_finish(&sandbox->attacher, sandbox->deadline, error);
}

static int mount_spelled_out(struct sandbox *sandbox, struct error *error)
{
	end_processes(sandbox);
	sandbox->method = MOUNTS_SPELLED_OUT;
	if (start_bwrap(sandbox, sandbox->launch->bwrap, sandbox->launch->plan, error) < 0 ||
	    await_init(sandbox, error) < 0)
		return -1;
	return attach(sandbox, attacher_target_ready(sandbox->init.mount_namespace), error);
}

static int mount_attached(struct sandbox *sandbox, struct error *error)
{
	const struct launch *launch = sandbox->launch;
	AUTO(string) char *wanted = bwrap_mounts_summary(launch->bwrap, launch->plan);
	AUTO(error) struct error attaching = { 0 };

	if (!sandbox->outline || strcmp(sandbox->outline, wanted) != 0) {
		end_processes(sandbox);
		if (start_bwrap(sandbox, launch->bwrap, launch->plan, error) < 0)
			return -1;
	}
	if (attach(sandbox,
		   (struct attacher_target){ -1, sandbox->bwrap.pipes, sandbox->init.control,
					     launch->policy->network.mode != NETWORK_HOST },
		   &attaching) == 0)
		return 0;
	/* If bwrap has failed, that is the cause. */
	if (attaching.faults.items[0].code != ERROR_LIMIT_EXCEEDED &&
	    await_init(sandbox, error) < 0)
		return -1;
	/* Only trying tells whether a system allows attaching. */
	return sandbox->attacher.is_denied ? mount_spelled_out(sandbox, error)
					   : error_move(error, &attaching);
}

static int mount_all(struct sandbox *sandbox, struct error *error)
{
	return sandbox->method == MOUNTS_ATTACHED ? mount_attached(sandbox, error)
						  : mount_spelled_out(sandbox, error);
}

/* Asking bwrap beforehand what it can do would slow every launch. */
static int mount_or_leave_userns_to_filter(struct sandbox *sandbox, struct error *error)
{
	AUTO(error) struct error first = { 0 };

	if (mount_all(sandbox, &first) == 0)
		return 0;
	if (!sandbox->bwrap.cannot_disable_userns)
		return error_move(error, &first);
	if (seccomp_check_refuses_userns(&sandbox->launch->policy->seccomp, error) < 0)
		return -1;
	end_processes(sandbox);
	return mount_all(sandbox, error);
}

int sandbox_start(struct sandbox *sandbox, const struct launch *launch, struct error *error)
{
	sandbox->launch = launch;
	sandbox->deadline = clock_now() + setup_patience;
	sandbox->renames_directories = overlays_are_planned(launch->plan) &&
				       renamer_is_allowed(&launch->policy->seccomp) &&
				       notifier_is_possible();
	if ((launch->options.trace && trace_open(launch->policy, launch->plan, &sandbox->renamer,
						 &sandbox->trace, error) < 0) ||
	    network_prepare(&launch->policy->network, launch->options.name,
			    gateway_for_network(&launch->gateway), &sandbox->network, error) < 0 ||
	    open_monitor(sandbox, error) < 0)
		return -1;
	sandbox->method = launch->options.method;
	return mount_or_leave_userns_to_filter(sandbox, error);
}

/* The init has named the root that it had before the image took its place. */
static void find_root_again(struct init_client *init)
{
	AUTO(string) char *link = xasprintf("/proc/%d/root", init->pid);

	fd_cleanup(&init->root);
	init->root = open(link, O_PATH | O_CLOEXEC);
}

/* With the root that the attacher saw, the mounts are verified while the init starts. */
static int verify_and_await_init(struct sandbox *sandbox, struct error *error)
{
	const struct launch *launch = sandbox->launch;
	int root = sandbox->init.root >= 0 ? sandbox->init.root : sandbox->attacher.root;
	struct stat verified, given;

	if (verify_mounts(launch->plan, root, error) < 0)
		return -1;
	attacher_reap(&sandbox->attacher);
	if (await_init(sandbox, error) < 0)
		return -1;
	if (attachments_change_root(&sandbox->attachments))
		find_root_again(&sandbox->init);
	if (fstat(root, &verified) < 0 || fstat(sandbox->init.root, &given) < 0 ||
	    !fd_same_file(&verified, &given))
		return error_set(error, ERROR_SANDBOX_UNAVAILABLE,
				 "the init's root is not the one that was verified");
	return 0;
}

struct network_target sandbox_network_target(const struct sandbox *sandbox)
{
	struct network_target target = { sandbox->init.network_namespace, -1 };

	VEC_EACH (op, &sandbox->launch->plan->ops)
		if (op->kind == OP_FILE && (!op->parent || op->parent->kind == OP_DIRECTORY) &&
		    !op->source->rule && strcmp(op->target, DENY_STATUS_FILE) == 0)
			target.mount_namespace = sandbox->init.mount_namespace;
	return target;
}

static int join_network(struct sandbox *sandbox, struct error *error)
{
	const struct network_policy *policy = &sandbox->launch->policy->network;
	struct network *network = sandbox->network;

	if (network_attach(network, sandbox_network_target(sandbox), sandbox->deadline, error) <
		    0 ||
	    network_propose(network, policy, sandbox->deadline, error) < 0)
		return -1;
	return network_commit(network, policy, sandbox->deadline, error);
}

bool sandbox_suspends_calls(const struct sandbox *sandbox)
{
	return sandbox->trace || sandbox->renames_directories ||
	       sandbox->launch->policy->seccomp.suspends_bind;
}

static int decide_call(struct notifier *notifier, const struct notification *call)
{
	struct sandbox *sandbox = CONTAINER_OF(notifier, struct sandbox, notifier);
	const struct policy *policy = sandbox->launch->policy;

	if (policy->seccomp.suspends_bind) {
		shared_ports_admit(&sandbox->shared_ports, &policy->network, call);
		shared_ports_admit(&sandbox->shared_ports, &sandbox->allowed, call);
	}

	int number = sandbox->trace ? trace_decide(sandbox->trace, call, sandbox->init.root) : 0;

	return !number && renamer_take(&sandbox->renamer, call) ? NOTIFIER_LATER : number;
}

static void join_notifier(struct sandbox *sandbox)
{
	const struct plan *plan = sandbox->launch->plan;
	/* Only attached mounts cover others. */
	struct worker_options options = { .mount_namespace = sandbox->init.mount_namespace,
					  .must_enter = sandbox->method == MOUNTS_ATTACHED,
					  .only_tests = !sandbox->renames_directories };

	sandbox->notifier.decide = decide_call;
	notifier_join(&sandbox->notifier, &sandbox->loop);
	if (sandbox->renames_directories || (sandbox->trace && overlays_are_planned(plan)))
		renamer_join(&sandbox->renamer, plan, sandbox->init.root, options,
			     &sandbox->notifier, &sandbox->loop);
}

static int attach_monitor(struct sandbox *sandbox, struct error *error)
{
	const struct launch *launch = sandbox->launch;
	struct disk_layers layers = { 0 };

	VEC_EACH (op, &launch->plan->ops)
		if (op->kind == OP_DRAFT)
			VEC_PUSH(&layers, op->source->draft.upper.fd);
		else if (op->kind == OP_IMAGE)
			VEC_PUSH(&layers, op->source->layer.fd);

	int result = usage_monitor_attach(&sandbox->monitor, launch->plan, &layers, &sandbox->init,
					  error);

	free(layers.items);
	return result;
}

int sandbox_verify(struct sandbox *sandbox, struct error *error)
{
	const struct init_client *init = &sandbox->init;
	struct loop *loop = &sandbox->loop;

	if (verify_and_await_init(sandbox, error) < 0 ||
	    guard_join(sandbox->guard, init->root, init->mount_namespace, loop, error) < 0 ||
	    (sandbox->method == MOUNTS_SPELLED_OUT &&
	     guard_watch_mounts(sandbox->guard, init->pid, loop, error) < 0) ||
	    /* First, so that its links don't count as the command's files. */
	    lookup_monitor_start(&sandbox->launch->monitored, init->root, error) < 0 ||
	    attach_monitor(sandbox, error) < 0 ||
	    (sandbox->network && join_network(sandbox, error) < 0))
		return -1;
	if (sandbox_suspends_calls(sandbox))
		join_notifier(sandbox);
	return 0;
}

void sandbox_end_setup(struct sandbox *sandbox)
{
	attacher_cleanup(&sandbox->attacher);
	attachments_cleanup(&sandbox->attachments);
}

/*
 * Whoever lets go of a mount namespace last waits while it is taken apart, and the launch target
 * has no room for that. A socket that is sent to itself with the namespace is let go of by the
 * kernel's garbage collector instead, in the background, as soon as both `ends` are closed.
 */
static void leave_mounts_to_kernel(int mount_namespace, int ends[2])
{
	if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) == 0)
		message_send(ends[1], "", 1, (int[]){ mount_namespace, ends[0] }, 2);
}

void sandbox_stop(struct sandbox *sandbox, struct sandbox_exit *unawaited)
{
	renamer_leave(&sandbox->renamer);
	if (unawaited)
		leave_mounts_to_kernel(sandbox->init.mount_namespace, unawaited->keepers);
	/* These are closed while the init ends. */
	init_client_release(&sandbox->init);
	if (sandbox->guard)
		guard_leave(sandbox->guard);
	git_session_leave(&sandbox->git);
	usage_monitor_detach(&sandbox->monitor);
	/* A cgroup can be removed only after bwrap. */
	if (unawaited && sandbox->monitor.cgroup.fd < 0) {
		unawaited->init = sandbox->init;
		unawaited->bwrap = sandbox->bwrap;
		sandbox->init = (struct init_client)INIT_CLIENT_NONE;
		sandbox->bwrap = (struct bwrap_child)BWRAP_CHILD_NONE;
	}
	end_processes(sandbox);
	network_finish(sandbox->network, &sandbox->refusals);
}

void sandbox_exit_cleanup(struct sandbox_exit *unawaited)
{
	init_client_cleanup(&unawaited->init);
	fd_cleanup(&unawaited->keepers[0]);
	fd_cleanup(&unawaited->keepers[1]);
	bwrap_child_cleanup(&unawaited->bwrap);
}

void sandbox_cleanup(struct sandbox *sandbox)
{
	sandbox_stop(sandbox, NULL);
	scratch_cleanup(&sandbox->placeholders);
	usage_monitor_cleanup(&sandbox->monitor);
	network_log_cleanup(&sandbox->refusals);
	network_policy_cleanup(&sandbox->allowed);
	network_cleanup(&sandbox->network);
	renamer_cleanup(&sandbox->renamer);
	notifier_cleanup(&sandbox->notifier);
	shared_ports_cleanup(&sandbox->shared_ports);
	trace_cleanup(&sandbox->trace);
	guard_cleanup(&sandbox->guard);
	git_session_cleanup(&sandbox->git);
	loop_cleanup(&sandbox->loop);
}
