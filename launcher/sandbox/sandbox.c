#include "launcher/sandbox/sandbox.h"

#include "base/fd.h"
#include "launcher/mount/verify.h"
#include "launcher/seccomp/seccomp.h"

static const uint64_t setup_patience = 30 * SECOND;

static int start_bwrap(struct sandbox *sandbox, struct error *error)
{
	const struct launch *launch = sandbox->launch;
	AUTO(bwrap_call) struct bwrap_call call = { 0 };
	AUTO(fd) int control = init_client_open(&sandbox->init, error);
	struct bwrap_request request = {
		.program = launch->bwrap,
		.policy = launch->policy,
		.plan = launch->plan,
		.overlay = &launch->overlay,
		.control = control,
		.filter = sandbox->trace ? trace_init_filter(sandbox->trace) : -1,
	};

	if (control < 0 || bwrap_call_build(&call, &request, error) < 0)
		return -1;
	return bwrap_child_start(&sandbox->bwrap, &call, sandbox->monitor.cgroup.fd, error);
}

static int await_init(struct sandbox *sandbox, uint64_t deadline, struct error *error)
{
	int ready = init_client_accept(&sandbox->init, deadline, error);

	return ready == 0 ? bwrap_child_diagnose(&sandbox->bwrap, error) : ready;
}

int sandbox_start(struct sandbox *sandbox, const struct launch *launch, struct error *error)
{
	const struct init_client *init = &sandbox->init;
	uint64_t deadline = clock_now() + setup_patience;

	sandbox->launch = launch;
	sandbox->guard = guard_new(launch->plan);
	if (launch->options.trace &&
	    trace_open(launch->policy, launch->plan, &sandbox->trace, error) < 0)
		return -1;
	if (network_prepare(&launch->policy->network, &sandbox->network, error) < 0 ||
	    usage_monitor_open(&sandbox->monitor, launch->policy, launch->plan,
			       launch->report != NULL, error) < 0 ||
	    start_bwrap(sandbox, error) < 0 || await_init(sandbox, deadline, error) < 0 ||
	    guard_attach(sandbox->guard, init->root, init->mount_namespace, error) < 0 ||
	    verify_mounts(launch->plan, init->root, error) < 0 ||
	    usage_monitor_attach(&sandbox->monitor, init, error) < 0 ||
	    network_attach(sandbox->network, init->network_namespace, deadline, error) < 0)
		return -1;
	guard_join(sandbox->guard, &sandbox->loop);
	if (sandbox->trace)
		trace_join(sandbox->trace, &sandbox->loop);
	return 0;
}

void sandbox_stop(struct sandbox *sandbox)
{
	usage_monitor_detach(&sandbox->monitor);
	init_client_cleanup(&sandbox->init);
	bwrap_child_cleanup(&sandbox->bwrap);
	network_finish(sandbox->network, &sandbox->refusals);
}

void sandbox_cleanup(struct sandbox *sandbox)
{
	sandbox_stop(sandbox);
	usage_monitor_cleanup(&sandbox->monitor);
	network_log_cleanup(&sandbox->refusals);
	network_cleanup(&sandbox->network);
	trace_cleanup(&sandbox->trace);
	guard_cleanup(&sandbox->guard);
	loop_cleanup(&sandbox->loop);
}
