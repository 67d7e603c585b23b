#include "launcher/limits/usage-monitor.h"

#include <string.h>
#include <sys/utsname.h>

#include "base/fd.h"
#include "launcher/limits/sched-boost.h"

static bool is_set(struct limit_setting limit)
{
	return limit.value != LIMIT_NONE;
}

/* Before Linux 5.14, RLIMIT_NPROC counts the user's processes outside the sandbox too. */
static bool kernel_counts_by_namespace(void)
{
	struct utsname system;

	return uname(&system) == 0 && strverscmp(system.release, "5.14") >= 0;
}

int usage_monitor_open(struct usage_monitor *monitor, const struct policy *policy, bool reported,
		       struct error *error)
{
	const struct limits_policy *limits = &policy->limits;
	bool wants_memory = reported || is_set(limits->memory);
	bool wants_usage = wants_memory || is_set(limits->cpu_time);

	monitor->policy = policy;
	if (cgroup_choose(&monitor->cgroup, limits, wants_usage || is_set(limits->processes),
			  error) < 0)
		return -1;

	bool sampled = monitor->cgroup.fd < 0;
	bool polices = is_set(limits->processes) && !monitor->cgroup.limits_processes;

	monitor->weighs_memory = sampled && wants_memory;
	monitor->counts_processes = (sampled && wants_usage) || polices;
	monitor->races_forks = polices && sched_boost_is_needed();
	return 0;
}

void usage_monitor_fill_setup(const struct usage_monitor *monitor, struct setup *setup)
{
	const struct limits_policy *limits = &monitor->policy->limits;
	bool polices = is_set(limits->processes) && !monitor->cgroup.limits_processes;

	setup->file_size = is_set(limits->file_size) ? limits->file_size.value : RLIM_INFINITY;
	/* Room for the init, and for one process too many, which a sample can then see. */
	setup->processes = polices && kernel_counts_by_namespace() ? limits->processes.value + 2
								   : RLIM_INFINITY;
}

int usage_monitor_attach(struct usage_monitor *monitor, const struct plan *plan,
			 const struct init_client *init, struct error *error)
{
	const struct limits_policy *limits = &monitor->policy->limits;

	VEC_EACH (op, &plan->ops)
		if (op->kind == OP_TMPFS || op->kind == OP_OVERLAY)
			strings_add(&monitor->in_memory, op->target);
	if (monitor->cgroup.fd >= 0 && cgroup_arm(&monitor->cgroup, limits, error) < 0)
		return -1;
	if ((monitor->weighs_memory || is_set(limits->tmp_size)) &&
	    tmpfs_open(&monitor->tmpfs, init->root, &monitor->in_memory, error) < 0)
		return -1;
	if (monitor->races_forks && sched_boost_grant(0) < 0) {
		error_errno(
			error, ERROR_SANDBOX_UNAVAILABLE,
			"can't hold root to a number of processes without a cgroup or a higher priority");
		error_hint(error, "run as another user, delegate a cgroup, or grant CAP_SYS_NICE");
		return error_at(error, limits->processes.from.origin);
	}
	if (!monitor->counts_processes)
		return 0;
	monitor->proc = fd_open(init->root, "proc", O_PATH | O_DIRECTORY);
	monitor->memory_sample =
		(struct memory_sample){ .proc = monitor->proc, .segments = init->segments };
	if (monitor->proc < 0)
		return error_errno(error, ERROR_SANDBOX_UNAVAILABLE,
				   "can't open the sandbox's /proc");
	return 0;
}

bool usage_monitor_is_needed(const struct usage_monitor *monitor)
{
	return monitor->cgroup.fd >= 0 || monitor->counts_processes ||
	       monitor->tmpfs.mounts.count > 0;
}

static void read_totals(struct usage_monitor *monitor)
{
	monitor->files = tmpfs_measure(&monitor->tmpfs);
	if (monitor->cgroup.fd >= 0)
		cgroup_read(&monitor->cgroup, &monitor->reading);
	else
		reading_raise(&monitor->reading.memory, monitor->files.bytes);
}

int usage_monitor_read(struct usage_monitor *monitor, struct error *error)
{
	uint64_t most_tasks = monitor->policy->limits.processes.value;

	read_totals(monitor);
	if (monitor->counts_processes && proc_sample_take(&monitor->proc_sample, monitor->proc,
							  most_tasks, &monitor->reading) < 0)
		return error_errno(error, ERROR_IO, "can't list the sandbox's processes");
	if (monitor->weighs_memory && monitor->reading.tasks <= most_tasks)
		memory_sample_measure(&monitor->memory_sample, &monitor->proc_sample.members,
				      monitor->files.bytes, &monitor->reading);
	return 0;
}

void usage_monitor_finish(struct usage_monitor *monitor, const struct ending *ending)
{
	read_totals(monitor);
	if (!ending)
		return;
	reading_raise(&monitor->reading.cpu_ns, ending->cpu_ns);
	reading_raise(&monitor->reading.tasks, (uint64_t)ending->survivors + 1);
}

void usage_monitor_detach(struct usage_monitor *monitor)
{
	tmpfs_cleanup(&monitor->tmpfs);
	fd_cleanup(&monitor->proc);
}

void usage_monitor_cleanup(struct usage_monitor *monitor)
{
	usage_monitor_detach(monitor);
	strings_cleanup(&monitor->in_memory);
	proc_sample_cleanup(&monitor->proc_sample);
	cgroup_cleanup(&monitor->cgroup);
}
