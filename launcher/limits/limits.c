#include "launcher/limits/limits.h"

#include <signal.h>
#include <sys/wait.h>

#include "base/clock.h"
#include "launcher/limits/amount.h"
#include "launcher/limits/oversize.h"
#include "launcher/limits/sched-boost.h"

static const uint64_t usual_interval = 10 * MILLISECOND;
static const uint64_t longest_interval = 250 * MILLISECOND;
/* Two readings are to fall within an excess of 250 ms. */
static const uint64_t longest_limited_interval = 100 * MILLISECOND;
/* Bytes a nanosecond: several times what one process can fault in. */
static const uint64_t fill_rate = 16;
/* How long the init gets to kill the rest and account for them, before it is killed itself. */
static const uint64_t init_patience = 2 * SECOND;
/* How long after the command's time is up its last output may wait for a reader. */
static const uint64_t reader_patience = SECOND;

static bool limits_amounts(const struct limits_policy *policy)
{
	return policy->cpu_time.value != LIMIT_NONE || policy->memory.value != LIMIT_NONE ||
	       policy->processes.value != LIMIT_NONE || policy->tmp_size.value != LIMIT_NONE ||
	       policy->disk.value != LIMIT_NONE;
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
	limits->next_reading = limits->kill_at = limits->force_at = limits->empty_since = NEVER;
	limits_wake(limits);
}

/* A process is to be seen before it has filled its memory, or its peak is told less well. */
static uint64_t least_interval(const struct limits *limits)
{
	uint64_t time = limits->policy->memory.value / fill_rate;

	return limits->monitor->memory_sample.spike
		       ? amount_least(amount_most(time, MILLISECOND), usual_interval)
		       : usual_interval;
}

void limits_wake(struct limits *limits)
{
	if (limits->monitor->is_needed && !limits->killed && limits->next_reading == NEVER)
		limits->next_reading = clock_now() + least_interval(limits);
}

/* Adds the figure of a limit that is set. The first that is over becomes the `verdict`. */
static void judge(struct figures *figures, const char **verdict, struct figure figure,
		  struct limit_setting limit, bool was_refused)
{
	if (limit.value != LIMIT_NONE)
		figures->items[figures->count++] = figure;
	if (!*verdict && (was_refused || figure.value > limit.value))
		*verdict = figure.key;
}

/* The limits that leave no time to tidy up, since the harm would grow meanwhile. */
static const char *exhausted(const struct limits *limits, struct figures *figures)
{
	const struct limits_policy *policy = limits->policy;
	const struct usage_monitor *monitor = limits->monitor;
	const struct reading *reading = &monitor->reading;
	uint64_t tasks = reading->tasks, memory = reading->memory;
	const char *verdict = NULL;

	if (monitor->scope == USAGE_SHARED)
		return NULL;
	/* A cgroup judges by itself. Its peaks include the set-up, and what it then took back. */
	if (monitor->cgroup.limits_processes)
		tasks = amount_least(tasks, policy->processes.value);
	if (monitor->cgroup.fd >= 0)
		memory = amount_least(memory, policy->memory.value);
	judge(figures, &verdict, (struct figure){ .key = "processes", .value = tasks },
	      policy->processes, reading->out_of_tasks);
	judge(figures, &verdict, (struct figure){ .key = "memory", .value = memory },
	      policy->memory, reading->out_of_memory);
	judge(figures, &verdict, (struct figure){ .key = "tmp-size", .value = reading->files },
	      policy->tmp_size, monitor->files.full && policy->tmp_size.value != LIMIT_NONE);
	judge(figures, &verdict, (struct figure){ .key = "disk", .value = reading->disk },
	      policy->disk, false);
	return !verdict && limits->quota.exceeded ? "output" : verdict;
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

/* No process is left, and all that the last one wrote has been measured. */
static bool is_at_rest(struct limits *limits, uint64_t now)
{
	bool is_empty = limits->monitor->proc_sample.members.count == 0;

	limits->empty_since = is_empty ? clock_earlier(limits->empty_since, now) : NEVER;
	return is_empty && usage_monitor_want_scans(limits->monitor, limits->empty_since);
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
	uint64_t interval = least_interval(limits);

	if (!limits_amounts(limits->policy)) {
		reading_raise(&interval,
			      clock_earlier((now - limits->started) / 20, longest_interval));
		reading_raise(&interval, 50 * cost);
	} else if (limits->monitor->memory_sample.previous <= limits->policy->memory.value) {
		/* Else a sum is over the limit, and has yet to show a second time. */
		reading_raise(&interval, clock_earlier(10 * cost, longest_limited_interval));
	}
	limits->next_reading = now + interval;
	/* The timeout is not to wait for a reading. */
	if (limits->next_reading + 2 * cost > limits->terminate_at)
		reading_raise(&limits->next_reading, limits->terminate_at + 1);
	if (is_shared && is_at_rest(limits, now))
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

	const char *amount = exhausted(limits, &(struct figures){ 0 });
	const char *time = expired(limits, now - limits->started);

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

void limits_note_eviction(struct limits *limits, enum eviction_cause cause)
{
	if (!limits->reached)
		limits->reached = eviction_limit_name(cause);
}

int limits_conclude(struct limits *limits, const struct ending *ending, struct outcome *outcome,
		    struct error *error)
{
	struct usage_monitor *monitor = limits->monitor;
	struct usage *usage = &outcome->usage;
	int result = usage_monitor_finish(monitor, ending, error);

	*usage =
		(struct usage){ .wall_ns = ending ? ending->wall_ns : clock_now() - limits->started,
				.cpu_ns = monitor->reading.cpu_ns,
				.peak_memory = monitor->reading.memory,
				.from_cgroup = monitor->cgroup.fd >= 0 };
	reading_raise(&usage->peak_memory, limits->eviction.peak_memory);
	if (ending)
		limits_note_eviction(limits, ending->evicted);
	if (ending && !usage->from_cgroup)
		reading_raise(&usage->peak_memory, ending->largest_resident);
	/* A command that was quicker than the next reading is held to the same limits. */
	const char *amount = exhausted(limits, &outcome->judged);

	outcome->limit = limits->reached ? limits->reached : amount;
	if (!outcome->limit && !limits->terminated)
		outcome->limit = expired(limits, usage->wall_ns);
	judge(&outcome->judged, &outcome->limit, (struct figure){ "cpu-time", usage->cpu_ns, true },
	      limits->policy->cpu_time, false);
	if (!outcome->limit && ending && met_file_size(limits, ending))
		outcome->limit = "file-size";
	return result;
}

int limits_find_eviction(struct limits *limits, struct eviction_query query,
			 enum eviction_cause *cause, struct error *error)
{
	if (limits->monitor->scope != USAGE_SHARED || limits->killed)
		return 1;
	usage_monitor_want_scans(limits->monitor, query.ended);
	if (take_reading(limits, error) < 0)
		return -1;
	if (!usage_monitor_want_scans(limits->monitor, query.ended))
		return 0;
	*cause = eviction_claim(&limits->eviction, query);
	return 1;
}

void limits_cleanup(struct limits *limits)
{
	eviction_cleanup(&limits->eviction);
}
