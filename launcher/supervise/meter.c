#include "launcher/supervise/meter.h"

#include <string.h>
#include <sys/utsname.h>

#include "base/fd.h"
#include "launcher/supervise/precedence.h"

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

static int choose_cgroup(struct meter *meter, bool wanted, struct error *error)
{
	const struct limits_policy *limits = &meter->job->policy->limits;
	bool required = limits->cgroup == CGROUP_REQUIRE;

	if (!required && (!wanted || limits->cgroup == CGROUP_OFF))
		return 0;

	const char *obstacle = cgroup_open(&meter->cgroup);

	if (!obstacle || !required)
		return 0;
	error_set(error, ERROR_SANDBOX_UNAVAILABLE, "the policy requires a cgroup, but %s",
		  obstacle);
	error_hint(
		error,
		"on cgroup v2, start pinwrap with \"systemd-run --user --scope -p Delegate=yes\"; or accept sampling with cgroup = auto");
	return error_at(error, limits->cgroup_from.origin);
}

int meter_open(struct meter *meter, const struct job *job, struct setup *setup, struct error *error)
{
	const struct limits_policy *limits = &job->policy->limits;
	bool wants_memory = job->reported || is_set(limits->memory);
	bool wants_usage = wants_memory || is_set(limits->cpu_time);

	meter->job = job;
	if (choose_cgroup(meter, wants_usage || is_set(limits->processes), error) < 0)
		return -1;

	bool sampled = meter->cgroup.fd < 0;
	bool polices = is_set(limits->processes) && !meter->cgroup.limits_processes;

	meter->weighs_memory = sampled && wants_memory;
	meter->counts_processes = (sampled && wants_usage) || polices;
	meter->races_forks = polices && precedence_is_needed();
	setup->wants_segments = meter->weighs_memory;
	setup->file_size = is_set(limits->file_size) ? limits->file_size.value : RLIM_INFINITY;
	/* Room for the init, and for one process too many, which the census can then see. */
	setup->processes = polices && kernel_counts_by_namespace() ? limits->processes.value + 2
								   : RLIM_INFINITY;
	return 0;
}

int meter_attach(struct meter *meter, const struct sandbox *sandbox, struct error *error)
{
	const struct limits_policy *limits = &meter->job->policy->limits;
	const int *fds = sandbox->ready.fds;

	if (meter->cgroup.fd >= 0 && cgroup_arm(&meter->cgroup, limits, error) < 0)
		return -1;
	if ((meter->weighs_memory || is_set(limits->tmp_size)) &&
	    tmpfs_open(&meter->tmpfs, fds[READY_ROOT], meter->job->tmpfs, error) < 0)
		return -1;
	if (meter->races_forks && precedence_grant(0) < 0) {
		error_errno(
			error, ERROR_SANDBOX_UNAVAILABLE,
			"can't hold root to a number of processes without a cgroup or a higher priority");
		error_hint(error, "run as another user, delegate a cgroup, or grant CAP_SYS_NICE");
		return error_at(error, limits->processes.from.origin);
	}
	if (!meter->counts_processes)
		return 0;
	meter->proc = fd_open(fds[READY_ROOT], "proc", O_PATH | O_DIRECTORY);
	meter->footprint =
		(struct footprint){ .proc = meter->proc, .segments = fds[READY_SEGMENTS] };
	if (meter->proc < 0)
		return error_errno(error, ERROR_SANDBOX_UNAVAILABLE,
				   "can't open the sandbox's /proc");
	return 0;
}

bool meter_is_needed(const struct meter *meter)
{
	return meter->cgroup.fd >= 0 || meter->counts_processes || meter->tmpfs.mounts.count > 0;
}

static void read_totals(struct meter *meter)
{
	meter->files = tmpfs_measure(&meter->tmpfs);
	if (meter->cgroup.fd >= 0)
		cgroup_read(&meter->cgroup, &meter->reading);
	else
		reading_raise(&meter->reading.memory, meter->files.bytes);
}

int meter_read(struct meter *meter, struct error *error)
{
	uint64_t most_tasks = meter->job->policy->limits.processes.value;

	read_totals(meter);
	if (meter->counts_processes &&
	    census_take(&meter->census, meter->proc, most_tasks, &meter->reading) < 0)
		return error_errno(error, ERROR_IO, "can't list the sandbox's processes");
	if (meter->weighs_memory && meter->reading.tasks <= most_tasks)
		footprint_measure(&meter->footprint, &meter->census.members, meter->files.bytes,
				  &meter->reading);
	return 0;
}

void meter_finish(struct meter *meter, const struct ending *ending)
{
	read_totals(meter);
	if (!ending)
		return;
	reading_raise(&meter->reading.cpu_ns, ending->cpu_ns);
	reading_raise(&meter->reading.tasks, (uint64_t)ending->survivors + 1);
}

void meter_detach(struct meter *meter)
{
	tmpfs_cleanup(&meter->tmpfs);
	fd_cleanup(&meter->proc);
}

void meter_cleanup(struct meter *meter)
{
	meter_detach(meter);
	census_cleanup(&meter->census);
	cgroup_cleanup(&meter->cgroup);
}
