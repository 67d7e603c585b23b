#include "launcher/limits/cgroup.h"

#include <inttypes.h>
#include <signal.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/fd.h"
#include "launcher/limits/amount.h"
#include "launcher/limits/counter.h"
#include "launcher/limits/delegation.h"

enum {
	MAX_PROCESSES = 1 << 22, /* the kernel takes no higher limit, and has no more pids */
};

static const char prefix[] = "pinwrap.";

/* Only one that has no process can go. */
static void remove_cgroup(int parent, const char *name)
{
	if (unlinkat(parent, name, AT_REMOVEDIR) == 0 || errno != EBUSY)
		return;

	AUTO(fd) int shared = fd_open(parent, name, O_RDONLY | O_DIRECTORY);
	AUTO(strings) struct strings names = { 0 };

	fd_list(shared, &names);
	VEC_EACH (below, &names)
		if (counter_find(*below, prefix))
			unlinkat(shared, *below, AT_REMOVEDIR);
	unlinkat(parent, name, AT_REMOVEDIR);
}

/* What a killed pinwrap left, or a command whose processes outlived it. */
static void sweep(int parent)
{
	AUTO(strings) struct strings names = { 0 };

	fd_list(parent, &names);
	VEC_EACH (name, &names) {
		pid_t owner = (pid_t)counter_find(*name, prefix);

		if (owner > 0 && kill(owner, 0) < 0 && errno == ESRCH)
			remove_cgroup(parent, *name);
	}
}

static int make(struct cgroup *cgroup)
{
	AUTO(string) char *name = xasprintf("%s%d.%" PRIx64, prefix, getpid(), clock_now());

	sweep(cgroup->parent);
	if (mkdirat(cgroup->parent, name, 0755) < 0)
		return -1;
	cgroup->fd = fd_open(cgroup->parent, name, O_RDONLY | O_DIRECTORY);
	cgroup->name = STEAL(name);
	cgroup->limits_processes = faccessat(cgroup->fd, "pids.max", F_OK, 0) == 0;
	return cgroup->fd < 0 ? -1 : 0;
}

const char *cgroup_open(struct cgroup *cgroup)
{
	const char *obstacle = NULL;

	cgroup->parent = delegation_open(&obstacle);
	if (cgroup->parent < 0)
		return obstacle;
	return make(cgroup) < 0 ? "the delegated cgroup takes no further child" : NULL;
}

int cgroup_share(struct cgroup *cgroup, struct error *error)
{
	cgroup->is_shared = true;
	if (counter_write(cgroup->fd, "cgroup.subtree_control",
			  cgroup->limits_processes ? "+memory +pids" : "+memory") == 0)
		return 0;
	error_errno(error, ERROR_SANDBOX_UNAVAILABLE, "can't give the sandbox's cgroup children");
	return error_hint(error, "set [limits] cgroup = off");
}

int cgroup_enter_below(struct cgroup *cgroup, int parent, pid_t pid, struct error *error)
{
	AUTO(string) char *number = xasprintf("%d", pid);

	cgroup->parent = fd_duplicate(parent);
	cgroup->is_below = true;
	if (make(cgroup) == 0 && counter_write(cgroup->fd, "cgroup.procs", number) == 0)
		return 0;
	error_errno(error, ERROR_SANDBOX_UNAVAILABLE, "can't give the command a cgroup");
	return error_hint(error, "start the sandbox with --set limits.cgroup=off");
}

static int set(const struct cgroup *cgroup, const char *file, uint64_t value, struct error *error)
{
	AUTO(string) char *text = xasprintf("%" PRIu64, value);

	if (counter_write(cgroup->fd, file, text) < 0)
		return error_errno(error, ERROR_SANDBOX_UNAVAILABLE, "can't set the cgroup's %s",
				   file);
	return 0;
}

static uint64_t cpu_used(const struct cgroup *cgroup)
{
	return counter_read(cgroup->fd, "cpu.stat", "usage_usec ") * MICROSECOND;
}

/* Without swap accounting the file is missing, and the limit holds only where there is no swap. */
static int forbid_swap(const struct cgroup *cgroup, struct error *error)
{
	if (faccessat(cgroup->fd, "memory.swap.max", F_OK, 0) < 0 &&
	    counter_read(AT_FDCWD, "/proc/meminfo", "SwapTotal:") == 0)
		return 0;
	if (set(cgroup, "memory.swap.max", 0, error) == 0)
		return 0;
	return error_hint(error, "turn on swap accounting, or set [limits] cgroup = off");
}

/* A subreaper, or bwrap and the init. */
static uint64_t own_processes(const struct cgroup *cgroup)
{
	return cgroup->is_shared || cgroup->is_below ? 1 : 2;
}

int cgroup_arm(struct cgroup *cgroup, const struct limits_policy *limits, struct error *error)
{
	uint64_t memory = limits->memory.value, processes = limits->processes.value;

	if (memory != LIMIT_NONE &&
	    (forbid_swap(cgroup, error) < 0 || set(cgroup, "memory.max", memory, error) < 0))
		return -1;
	if (processes < MAX_PROCESSES - own_processes(cgroup) && cgroup->limits_processes &&
	    set(cgroup, "pids.max", processes + own_processes(cgroup), error) < 0)
		return -1;
	cgroup->counts_processes = cgroup->limits_processes && processes != LIMIT_NONE;
	cgroup->setup_cpu_ns = cpu_used(cgroup);
	return 0;
}

void cgroup_read(const struct cgroup *cgroup, struct reading *reading)
{
	uint64_t cpu = cpu_used(cgroup);
	uint64_t peak = counter_read(cgroup->fd, "memory.peak", "");

	if (cpu > cgroup->setup_cpu_ns)
		reading_raise(&reading->cpu_ns, cpu - cgroup->setup_cpu_ns);
	/* Before Linux 5.19 there is no peak to read. */
	reading_raise(&reading->memory,
		      peak ? peak : counter_read(cgroup->fd, "memory.current", ""));
	reading->out_of_memory |= counter_read(cgroup->fd, "memory.events", "oom ") > 0;
	/* The limit that was met may be the sandbox's. */
	if (cgroup->is_below)
		reading->out_of_memory |=
			counter_read(cgroup->fd, "memory.events", "oom_kill ") > 0;
	if (cgroup->counts_processes) {
		/* Nor of this before 6.1. */
		uint64_t tasks = counter_read(cgroup->fd, "pids.peak", "");

		tasks = tasks ? tasks : counter_read(cgroup->fd, "pids.current", "");
		reading_raise(&reading->tasks, amount_excess(tasks, own_processes(cgroup)));
	}
	reading->out_of_tasks |= counter_read(cgroup->fd, "pids.events", "max ") > 0;
}

void cgroup_kill_command(const struct cgroup *cgroup)
{
	if (cgroup->is_below && cgroup->fd >= 0)
		counter_write(cgroup->fd, "cgroup.kill", "1");
}

void cgroup_cleanup(struct cgroup *cgroup)
{
	if (cgroup->name)
		remove_cgroup(cgroup->parent, cgroup->name);
	free(STEAL(cgroup->name));
	fd_cleanup(&cgroup->fd);
	fd_cleanup(&cgroup->parent);
}

int cgroup_choose(struct cgroup *cgroup, const struct limits_policy *limits, bool wanted,
		  struct error *error)
{
	bool required = limits->cgroup == CGROUP_REQUIRE;

	if (!required && (!wanted || limits->cgroup == CGROUP_OFF))
		return 0;

	const char *obstacle = cgroup_open(cgroup);

	if (!obstacle || !required)
		return 0;
	error_set(error, ERROR_SANDBOX_UNAVAILABLE, "the policy requires a cgroup, but %s",
		  obstacle);
	error_hint(
		error,
		"on cgroup v2, start pinwrap with \"systemd-run --user --scope -p Delegate=yes\"; or accept sampling with cgroup = auto");
	return error_at(error, limits->cgroup_from.origin);
}
