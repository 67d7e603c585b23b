#include "launcher/limits/limits.h"

#include <signal.h>
#include <sys/wait.h>

#include "base/clock.h"
#include "launcher/limits/oversize.h"
#include "launcher/limits/sched-boost.h"

static const uint64_t shortest_interval = 10 * MILLISECOND;
static const uint64_t longest_interval = 250 * MILLISECOND;
/* How long the init gets to kill the rest and account for them, before it is killed itself. */
static const uint64_t init_patience = 2 * SECOND;
/* How long after the command's time is up its last output may wait for a reader. */
static const uint64_t reader_patience = SECOND;

static bool limits_amounts(const struct limits_policy *policy)
{
	return policy->cpu_time.value != LIMIT_NONE || policy->memory.value != LIMIT_NONE ||
	       policy->processes.value != LIMIT_NONE || policy->tmp_size.value != LIMIT_NONE;
}

bool limits_need_watching(const struct limits_policy *policy)
{
	return policy->timeout.value != LIMIT_NONE || limits_amounts(policy);
}

struct quota *limits_quota(struct limits *limits)
{
	return limits->policy->output.value == LIMIT_NONE ? NULL : &limits->quota;
}

void limits_start(struct limits *limits)
{
	clock_gettime(CLOCK_REALTIME_COARSE, &limits->started_by_files);
	limits->quota.left = limits->policy->output.value;
	limits->started = clock_now();
	limits->terminate_at = clock_after(limits->started, limits->policy->timeout.value);
	limits->next_reading = limits->kill_at = limits->force_at = NEVER;
	limits_wake(limits);
}

void limits_wake(struct limits *limits)
{
	if (limits->monitor->is_needed && !limits->killed && limits->next_reading == NEVER)
		limits->next_reading = clock_now() + shortest_interval;
}

/* The limits that leave no time to tidy up, since the harm would grow meanwhile. */
static const char *exhausted(const struct limits *limits)
{
	const struct limits_policy *policy = limits->policy;
	const struct usage_monitor *monitor = limits->monitor;

	if (monitor->scope == USAGE_SHARED)
		return NULL;
	if (monitor->reading.out_of_tasks || monitor->reading.tasks > policy->processes.value)
		return "processes";
	if (monitor->reading.out_of_memory ||
	    (monitor->weighs_memory && monitor->reading.memory > policy->memory.value))
		return "memory";
	if (policy->tmp_size.value != LIMIT_NONE &&
	    (monitor->files.full || monitor->files.bytes > policy->tmp_size.value))
		return "tmp-size";
	return limits->quota.exceeded ? "output" : NULL;
}

static const char *expired(const struct limits *limits, uint64_t elapsed)
{
	if (elapsed >= limits->policy->timeout.value)
		return "timeout";
	return limits->monitor->reading.cpu_ns > limits->policy->cpu_time.value ? "cpu-time" : NULL;
}

static uint64_t own_cpu_time(void)
{
	return (uint64_t)clock() * (SECOND / CLOCKS_PER_SEC);
}

/* Readings are rarer where they are costly, and in a long run that is only reported. */
static int take_reading(struct limits *limits, struct error *error)
{
	bool is_shared = limits->monitor->scope == USAGE_SHARED;
	uint64_t before = own_cpu_time();

	if (usage_monitor_read(limits->monitor, error) < 0)
		return -1;
	if (is_shared && limits_amounts(limits->policy))
		eviction_check(&limits->eviction, limits->monitor, limits->init);

	uint64_t cost = own_cpu_time() - before, now = clock_now();
	uint64_t interval = shortest_interval;

	if (limits_amounts(limits->policy)) {
		reading_raise(&interval, clock_earlier(10 * cost, longest_interval));
	} else {
		reading_raise(&interval,
			      clock_earlier((now - limits->started) / 20, longest_interval));
		reading_raise(&interval, 50 * cost);
	}
	limits->next_reading = now + interval;
	/* The timeout is not to wait for a reading. */
	if (limits->next_reading + 2 * cost > limits->terminate_at)
		reading_raise(&limits->next_reading, limits->terminate_at + 1);
	if (is_shared && limits->monitor->proc_sample.members.count == 0)
		limits->next_reading = NEVER;
	return 0;
}

static void terminate(struct limits *limits, const char *name, uint64_t now)
{
	uint64_t grace = limits->policy->grace.value;

	limits->reached = name;
	limits->terminated = true;
	limits->terminate_at = NEVER;
	limits->kill_at = clock_after(now, grace == LIMIT_NONE ? 0 : grace);
	init_client_signal(limits->init, SIGTERM, TARGET_ALL);
	init_client_signal(limits->init, SIGCONT, TARGET_ALL);
}

void limits_stop(struct limits *limits)
{
	if (!limits->terminated && !limits->killed)
		terminate(limits, NULL, clock_now());
}

static void kill_all(struct limits *limits, const char *name, uint64_t now)
{
	if (!limits->reached)
		limits->reached = name;
	limits->killed = true;
	limits->next_reading = limits->terminate_at = limits->kill_at = NEVER;
	limits->force_at = now + init_patience;
	/* Not sooner, or the command would have inherited from it. */
	if (limits->monitor->races_forks)
		sched_boost_grant(limits->init->pid);
	init_client_signal(limits->init, SIGKILL, TARGET_ALL);
}

int limits_enforce(struct limits *limits, struct error *error)
{
	uint64_t now = clock_now();

	if (now >= limits->force_at) {
		limits->force_at = NEVER;
		init_client_kill(limits->init);
	}
	if (limits->killed)
		return 0;
	if (now >= limits->next_reading && now < limits->terminate_at &&
	    take_reading(limits, error) < 0)
		return -1;

	const char *amount = exhausted(limits), *time = expired(limits, now - limits->started);

	if (time && !amount && !limits->terminated)
		terminate(limits, time, now);
	if (amount || now >= limits->kill_at)
		kill_all(limits, amount, now);
	return 0;
}

uint64_t limits_deadline(const struct limits *limits)
{
	return clock_earlier(clock_earlier(limits->next_reading, limits->terminate_at),
			     clock_earlier(limits->kill_at, limits->force_at));
}

uint64_t limits_drain_deadline(const struct limits *limits)
{
	uint64_t now = clock_now();
	uint64_t deadline = clock_after(limits->started, limits->policy->timeout.value);

	if (deadline < now || (limits->reached && expired(limits, 0)))
		deadline = now;
	return clock_after(deadline, reader_patience);
}

void limits_note_late_reader(struct limits *limits)
{
	if (!limits->reached)
		limits->reached = "timeout";
}

static bool met_file_size(const struct limits *limits, const struct ending *ending)
{
	if (limits->policy->file_size.value == LIMIT_NONE || limits->monitor->scope == USAGE_SHARED)
		return false;
	/* The second is a shell's way to tell of a child's SIGXFSZ. */
	if (ending->file_too_large || ending->status == W_EXITCODE(128 + SIGXFSZ, 0))
		return true;
	return ending->status != 0 &&
	       oversize_found(&limits->monitor->writable, limits->init->root,
			      limits->policy->file_size.value, limits->started_by_files);
}

void limits_conclude(struct limits *limits, const struct ending *ending, struct outcome *outcome)
{
	struct usage_monitor *monitor = limits->monitor;
	struct usage *usage = &outcome->usage;

	usage_monitor_finish(monitor, ending);
	*usage =
		(struct usage){ .wall_ns = ending ? ending->wall_ns : clock_now() - limits->started,
				.cpu_ns = monitor->reading.cpu_ns,
				.peak_memory = monitor->reading.memory,
				.from_cgroup = monitor->cgroup.fd >= 0 };
	reading_raise(&usage->peak_memory, limits->eviction.peak_memory);
	if (ending && ending->evicted && !limits->reached)
		limits->reached = eviction_limit_name(ending->evicted);
	if (ending && !usage->from_cgroup)
		reading_raise(&usage->peak_memory, ending->largest_resident);
	/* A command that was quicker than the next reading is held to the same limits. */
	outcome->limit = limits->reached ? limits->reached : exhausted(limits);
	if (!outcome->limit && !limits->terminated)
		outcome->limit = expired(limits, usage->wall_ns);
	if (!outcome->limit && ending && met_file_size(limits, ending))
		outcome->limit = "file-size";
}

void limits_cleanup(struct limits *limits)
{
	eviction_cleanup(&limits->eviction);
}
