#include "launcher/limits/usage-monitor.h"

#include <string.h>
#include <sys/utsname.h>

#include "base/fd.h"
#include "launcher/limits/affinity.h"
#include "launcher/limits/amount.h"
#include "launcher/limits/grants.h"
#include "launcher/limits/sched-boost.h"

static const uint64_t scan_wait = 10 * MILLISECOND;

static bool is_set(struct limit_setting limit)
{
	return limit.value != LIMIT_NONE;
}

/* Those that a cgroup can hold. */
static bool has_amounts(const struct limits_policy *limits)
{
	return is_set(limits->memory) || is_set(limits->cpu_time) || is_set(limits->processes);
}

/* Before Linux 5.14, RLIMIT_NPROC counts the user's processes outside the sandbox too. */
static bool kernel_counts_by_namespace(void)
{
	struct utsname system;

	return uname(&system) == 0 && strverscmp(system.release, "5.14") >= 0;
}

static void choose_means(struct usage_monitor *monitor, bool reported)
{
	const struct limits_policy *limits = monitor->limits;
	bool sampled = monitor->cgroup.fd < 0;
	bool polices = is_set(limits->processes) && !monitor->cgroup.limits_processes;

	monitor->is_needed =
		reported || has_amounts(limits) || is_set(limits->tmp_size) || is_set(limits->disk);
	monitor->weighs_memory = sampled && (reported || is_set(limits->memory));
	monitor->counts_processes = monitor->weighs_memory || polices ||
				    (sampled && is_set(limits->cpu_time)) ||
				    (monitor->scope == USAGE_SHARED && monitor->is_needed);
	monitor->races_forks = polices && sched_boost_is_needed();
}

int usage_monitor_open(struct usage_monitor *monitor, const struct limits_policy *limits,
		       enum usage_scope scope, bool reported, struct error *error)
{
	/* A later command may want one, and can be moved only within the owner's delegation. */
	bool is_shared = scope == USAGE_SHARED;

	if (grants_check(limits, error) < 0 ||
	    cgroup_choose(&monitor->cgroup, limits, is_shared || reported || has_amounts(limits),
			  error) < 0 ||
	    (is_shared && monitor->cgroup.fd >= 0 && cgroup_share(&monitor->cgroup, error) < 0))
		return -1;
	monitor->limits = limits;
	monitor->scope = scope;
	choose_means(monitor, reported);
	return 0;
}

bool usage_monitor_limits_files(const struct usage_monitor *monitor)
{
	const struct limits_policy *limits = monitor->limits;

	return is_set(limits->tmp_size) || monitor->disk.scanner ||
	       (monitor->weighs_memory && is_set(limits->memory));
}

uint64_t usage_monitor_most_tasks(const struct usage_monitor *monitor)
{
	struct limit_setting processes = monitor->limits->processes;

	/* The first subreaper is not counted, so that one command can have as many as in a run. */
	return processes.value + (monitor->scope == USAGE_SHARED && is_set(processes));
}

/* A huge page is one fault, like pages of a file. Above this, readings are quick enough. */
bool usage_monitor_needs_small_pages(uint64_t memory)
{
	return memory <= UINT64_C(4) << 30;
}

struct process_limits usage_monitor_process_limits(const struct usage_monitor *monitor)
{
	const struct limits_policy *limits = monitor->limits;
	bool polices = is_set(limits->processes) && !monitor->cgroup.limits_processes;

	_Static_assert(LIMIT_NONE == RLIM_INFINITY, "no limit is the same for both");
	return (struct process_limits){
		.file_size = limits->file_size.value,
		/* Room for the init, and for one process too many, which a sample can then see. */
		.processes = polices && kernel_counts_by_namespace()
				     ? usage_monitor_most_tasks(monitor) + 2
				     : RLIM_INFINITY,
		.stack = limits->stack.value,
		.open_files = limits->open_files.value,
	};
}

static int open_proc(struct usage_monitor *monitor, int segments, struct error *error)
{
	if (!monitor->counts_processes)
		return 0;
	monitor->proc = fd_open(monitor->root, "proc", O_PATH | O_DIRECTORY);
	monitor->memory_sample =
		(struct memory_sample){ .proc = monitor->proc, .segments = segments };
	/* In a shared sandbox each command's client sees to that. */
	if (monitor->weighs_memory && is_set(monitor->limits->memory) &&
	    monitor->scope != USAGE_SHARED)
		monitor->memory_sample.spike = &monitor->spike;
	if (monitor->proc < 0)
		return error_errno(error, ERROR_SANDBOX_UNAVAILABLE,
				   "can't open the sandbox's /proc");
	return 0;
}

static int open_files(struct usage_monitor *monitor, const struct plan *plan,
		      const struct init_client *init, struct error *error)
{
	const struct limits_policy *limits = monitor->limits;
	uint64_t limit = amount_least(limits->tmp_size.value, limits->memory.value);
	AUTO(strings) struct strings in_memory = { 0 };
	struct disk_layers on_disk = { 0 };

	VEC_EACH (op, &plan->ops)
		if (op->kind == OP_OVERLAY && op->source->layer.path)
			VEC_PUSH(&on_disk, op->source->layer.fd);
		else if (op->kind == OP_TMPFS || op->kind == OP_OVERLAY)
			strings_add(&in_memory, op->target);

	int result = disk_open(&monitor->overlays, &on_disk, init, limit, error);

	free(on_disk.items);
	return result < 0 ? -1 : tmpfs_open(&monitor->tmpfs, init->root, &in_memory, error);
}

int usage_monitor_attach(struct usage_monitor *monitor, const struct plan *plan,
			 const struct disk_layers *layers, const struct init_client *init,
			 struct error *error)
{
	const struct limits_policy *limits = monitor->limits;

	monitor->root = init->root;
	VEC_EACH (op, &plan->ops)
		if (op_is_writable(op) && !op->protects)
			strings_add(&monitor->writable, op->target);
	if (affinity_apply(limits, init->pid, error) < 0 ||
	    (monitor->cgroup.fd >= 0 && cgroup_arm(&monitor->cgroup, limits, error) < 0))
		return -1;
	if ((monitor->weighs_memory || is_set(limits->tmp_size)) &&
	    open_files(monitor, plan, init, error) < 0)
		return -1;
	if (is_set(limits->disk) &&
	    disk_open(&monitor->disk, layers, init, limits->disk.value, error) < 0)
		return -1;
	if (monitor->races_forks && sched_boost_grant(0) < 0) {
		error_errno(
			error, ERROR_SANDBOX_UNAVAILABLE,
			"can't hold root to a number of processes without a cgroup or a higher priority");
		error_hint(error, "run as another user, delegate a cgroup, or grant CAP_SYS_NICE");
		return error_at(error, limits->processes.from.origin);
	}
	return open_proc(monitor, init->segments, error);
}

int usage_monitor_follow(struct usage_monitor *monitor, const struct usage_command *command,
			 struct error *error)
{
	bool is_wanted = command->is_wanted || has_amounts(command->limits);
	/* Only a cgroup keeps track of a command that kills its subreaper. */
	bool wants_cgroup = is_wanted || is_set(command->limits->timeout);

	monitor->limits = command->limits;
	monitor->scope = USAGE_COMMAND;
	monitor->root = command->subreaper->root;
	monitor->proc_sample.subreaper = command->subreaper_inside;
	if (wants_cgroup && command->cgroup >= 0 &&
	    (cgroup_enter_below(&monitor->cgroup, command->cgroup, command->subreaper->pid, error) <
		     0 ||
	     cgroup_arm(&monitor->cgroup, command->limits, error) < 0))
		return -1;
	choose_means(monitor, is_wanted);
	return open_proc(monitor, -1, error);
}

static void read_totals(struct usage_monitor *monitor)
{
	monitor->files = tmpfs_measure(&monitor->tmpfs);
	monitor->files.bytes += monitor->overlays.growth;
	reading_raise(&monitor->reading.files, monitor->files.bytes);
	reading_raise(&monitor->reading.disk, monitor->disk.growth);
	if (monitor->cgroup.fd >= 0)
		cgroup_read(&monitor->cgroup, &monitor->reading);
	else
		reading_raise(&monitor->reading.memory, monitor->files.bytes);
}

int usage_monitor_read(struct usage_monitor *monitor, struct error *error)
{
	/* Other commands' processes lie between those of one. */
	uint64_t most_tasks =
		monitor->scope == USAGE_COMMAND ? LIMIT_NONE : usage_monitor_most_tasks(monitor);

	/* Who has made a layer grow is told best by figures of one moment. */
	uint64_t deadline = monitor->scope == USAGE_SHARED ? clock_now() + scan_wait : 0;

	if (disk_read(&monitor->disk, deadline, error) < 0 ||
	    disk_read(&monitor->overlays, deadline, error) < 0)
		return -1;
	read_totals(monitor);
	if (monitor->counts_processes && proc_sample_take(&monitor->proc_sample, monitor->proc,
							  most_tasks, &monitor->reading) < 0)
		return error_errno(error, ERROR_IO, "can't list the sandbox's processes");
	if (monitor->weighs_memory && monitor->reading.tasks <= most_tasks)
		memory_sample_measure(&monitor->memory_sample, &monitor->proc_sample,
				      monitor->files.bytes, &monitor->reading);
	return 0;
}

bool usage_monitor_want_scans(struct usage_monitor *monitor, uint64_t moment)
{
	bool has_overlays = disk_want(&monitor->overlays, moment);

	return disk_want(&monitor->disk, moment) && has_overlays;
}

/* Processes that live on are in no total of the ending. */
int usage_monitor_finish(struct usage_monitor *monitor, const struct ending *ending,
			 struct error *error)
{
	int result = disk_finish(&monitor->disk, error) | disk_finish(&monitor->overlays, error);

	read_totals(monitor);
	if (!ending)
		return result;
	if (ending->lingers && monitor->is_needed && usage_monitor_read(monitor, error) < 0)
		return -1;
	if (monitor->memory_sample.spike)
		spike_conclude(&monitor->spike, ending, &monitor->reading);
	reading_raise(&monitor->reading.cpu_ns, ending->cpu_ns);
	/* The command was alive beside those that have outlived it. */
	reading_raise(&monitor->reading.tasks,
		      (ending->lingers ? monitor->proc_sample.tasks : ending->survivors) + 1);
	/* The new process may be another command's, unless the limit has no room for one. */
	if (ending->has_forked &&
	    (monitor->scope == USAGE_RUN || monitor->limits->processes.value == 1))
		reading_raise(&monitor->reading.tasks, 2);
	return result;
}

void usage_monitor_detach(struct usage_monitor *monitor)
{
	disk_cleanup(&monitor->disk);
	disk_cleanup(&monitor->overlays);
	tmpfs_cleanup(&monitor->tmpfs);
	fd_cleanup(&monitor->proc);
}

void usage_monitor_cleanup(struct usage_monitor *monitor)
{
	usage_monitor_detach(monitor);
	strings_cleanup(&monitor->writable);
	spike_cleanup(&monitor->spike);
	proc_sample_cleanup(&monitor->proc_sample);
	cgroup_cleanup(&monitor->cgroup);
}
