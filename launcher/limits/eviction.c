#include "launcher/limits/eviction.h"

#include <unistd.h>

#include "base/clock.h"
#include "launcher/limits/amount.h"
#include "launcher/limits/counter.h"
#include "launcher/limits/sched-boost.h"

/* What a shell and "rm" need. */
static const uint64_t working_room = 16 << 20;
/* Past this, a command writes elsewhere, and may only have outlived the files' writer. */
static const uint64_t max_write_ratio = 4;

static void shares_cleanup(struct shares *shares)
{
	free(shares->items);
	*shares = (struct shares){ 0 };
}

static int compare_shares(const void *one, const void *other)
{
	return ((const struct share *)one)->top - ((const struct share *)other)->top;
}

static struct share *find_share(const struct shares *shares, pid_t top)
{
	const struct share key = { .top = top };

	return shares->count
		       ? bsearch(&key, shares->items, shares->count, sizeof(key), compare_shares)
		       : NULL;
}

static void add_up(const struct usage_monitor *monitor, struct shares *shares)
{
	const struct process_table *members = &monitor->proc_sample.members;
	uint64_t page = (uint64_t)sysconf(_SC_PAGESIZE);

	VEC_EACH (row, members)
		if (row->top == row->pid)
			VEC_PUSH(shares, (struct share){ .top = row->top });
	VEC_EACH (row, members) {
		struct share *share = find_share(shares, row->top);
		AUTO(string) char *io = xasprintf("%d/io", row->pid);

		if (!share)
			continue;
		share->resident += row->resident_pages * page;
		share->tasks += row->threads;
		share->activity +=
			row->ticks + row->reaped_ticks + row->faults + row->reaped_faults;
		if (monitor->tmpfs.mounts.count > 0 || monitor->disk.scanner)
			share->written += counter_read(monitor->proc, io, "wchar: ");
	}
}

/* Files can grow with no write, as by fallocate(), but not by a command that sleeps. */
static void find_runners(const struct eviction *eviction, const struct shares *shares)
{
	VEC_EACH (share, shares) {
		const struct share *known = find_share(&eviction->base, share->top);

		share->has_run = !known || known->activity != share->activity;
	}
}

static void find_open_files(const struct usage_monitor *monitor, const struct shares *shares)
{
	VEC_EACH (row, &monitor->proc_sample.members) {
		struct share *share = find_share(shares, row->top);

		if (share && !share->has_open_file)
			share->has_open_file =
				tmpfs_is_written_by(&monitor->tmpfs, monitor->proc, row->pid);
	}
}

static enum eviction_cause find_cause(const struct eviction *eviction,
				      const struct usage_monitor *monitor)
{
	const struct limits_policy *limits = monitor->limits;
	const struct tmpfs_use *files = &monitor->files;

	if (!monitor->cgroup.limits_processes &&
	    monitor->reading.tasks > usage_monitor_most_tasks(monitor))
		return EVICTION_PROCESSES;
	if (monitor->weighs_memory &&
	    amount_excess(monitor->reading.memory, eviction->allowance) > limits->memory.value)
		return EVICTION_MEMORY;
	if (limits->tmp_size.value != LIMIT_NONE && files->bytes > eviction->base_files &&
	    (files->full || files->bytes > limits->tmp_size.value))
		return EVICTION_TMP_SIZE;
	if (monitor->disk.growth > amount_most(eviction->base_disk, limits->disk.value))
		return EVICTION_DISK;
	return EVICTION_NONE;
}

/* Writes to pipes and disks count too, so far more than the files grew by is weaker evidence. */
static uint64_t files_blamed_on(uint64_t written, uint64_t new_files)
{
	if (written <= new_files)
		return written;
	return (uint64_t)((double)new_files * (double)new_files / (double)written);
}

/* NULL if it is files that grew, and their writer has ended or can't be told. */
static const struct share *find_culprit(const struct eviction *eviction, const struct shares *now,
					enum eviction_cause cause, uint64_t new_files)
{
	const struct share *culprit = NULL;
	uint64_t most = 0, explained = 0;

	VEC_EACH (share, now) {
		const struct share *known = find_share(&eviction->base, share->top);
		struct share base = known ? *known : (struct share){ 0 };
		uint64_t written = amount_excess(share->written, base.written);
		uint64_t resident = cause == EVICTION_MEMORY
					    ? amount_excess(share->resident, base.resident)
					    : 0;
		/* Over one short interval, a command that writes elsewhere can match by chance. */
		uint64_t blamed = files_blamed_on(written, new_files) /
				  (share->has_open_file ? 1 : max_write_ratio);
		uint64_t growth = cause == EVICTION_PROCESSES
					  ? amount_excess(share->tasks, base.tasks)
					  : blamed + resident;

		if (growth >= most) {
			most = growth;
			explained = resident + (written / max_write_ratio > new_files
							? 0
							: amount_least(written, new_files));
			culprit = share;
		}
	}
	if (cause == EVICTION_PROCESSES)
		return culprit;
	return explained > 0 && explained >= new_files / 2 ? culprit : NULL;
}

/* Files are measured before processes, so a writer's work may have fallen to the reading before. */
static bool was_asleep(const struct eviction *eviction, const struct share *share)
{
	return !share->has_run && !find_share(&eviction->base, share->top)->has_run;
}

static void evict(struct eviction *eviction, const struct usage_monitor *monitor,
		  const struct shares *now, enum eviction_cause cause,
		  const struct init_client *init)
{
	uint64_t new_files = cause == EVICTION_DISK
				     ? monitor->disk.growth - eviction->base_disk
				     : amount_excess(monitor->files.bytes, eviction->base_files);
	const struct share *culprit = find_culprit(eviction, now, cause, new_files);

	if (monitor->races_forks)
		sched_boost_grant(init->pid);
	VEC_EACH (share, now)
		if (culprit ? share == culprit : eviction->was_unexplained && share->has_run)
			init_client_evict(init, share->top, cause);
	eviction->was_unexplained = !culprit;
	shares_cleanup(&eviction->last.asleep);
	eviction->last = (struct overrun){ cause, clock_now(), culprit ? culprit->top : 0, { 0 } };
	VEC_EACH (share, now)
		if (was_asleep(eviction, share))
			VEC_PUSH(&eviction->last.asleep, *share);
}

void eviction_check(struct eviction *eviction, struct usage_monitor *monitor,
		    const struct init_client *init)
{
	uint64_t limit = monitor->limits->memory.value, files = monitor->files.bytes;
	uint64_t new_files = amount_excess(files, eviction->base_files);
	uint64_t room = amount_least(working_room, limit / 2),
		 total = monitor->memory_sample.previous;
	enum eviction_cause cause = find_cause(eviction, monitor);
	AUTO(shares) struct shares now = { 0 };

	reading_raise(&eviction->peak_memory, monitor->reading.memory);
	add_up(monitor, &now);
	find_runners(eviction, &now);
	if (cause != EVICTION_NONE) {
		if (cause == EVICTION_MEMORY || cause == EVICTION_TMP_SIZE)
			find_open_files(monitor, &now);
		evict(eviction, monitor, &now, cause, init);
		eviction->base_files = files;
		if (cause == EVICTION_DISK)
			eviction->base_disk = monitor->disk.growth;
		eviction->base_memory += new_files;
		if (new_files > 0)
			eviction->allowance = amount_excess(eviction->base_memory + room, limit);
		monitor->memory_sample.previous = 0;
	} else if (amount_excess(total, eviction->allowance) <= limit && monitor->disk.is_fresh &&
		   monitor->overlays.is_fresh) {
		shares_cleanup(&eviction->base);
		eviction->base = now;
		now = (struct shares){ 0 };
		eviction->base_files = files;
		eviction->base_disk = monitor->disk.growth;
		eviction->base_memory = total;
		eviction->allowance =
			amount_least(eviction->allowance, amount_excess(total + room, limit));
		/* Or files that grow slowly would be given more room at every step. */
		eviction->was_unexplained &= eviction->allowance > 0 ||
					     monitor->disk.growth > monitor->limits->disk.value;
	}
	eviction->allowance = amount_least(eviction->allowance, files);
	monitor->reading.tasks = 0;
	monitor->reading.memory = amount_least(monitor->reading.memory, limit);
}

enum eviction_cause eviction_claim(struct eviction *eviction, struct eviction_query query)
{
	struct overrun *last = &eviction->last;

	if (last->moment < query.started)
		return EVICTION_NONE;
	if (!last->culprit && !find_share(&last->asleep, query.top)) {
		last->culprit = query.top;
		eviction->was_unexplained &= last->cause != EVICTION_DISK;
	}
	return last->culprit == query.top ? last->cause : EVICTION_NONE;
}

const char *eviction_limit_name(enum eviction_cause cause)
{
	static const char *const names[EVICTION_CAUSE_COUNT] = {
		[EVICTION_MEMORY] = "memory",
		[EVICTION_PROCESSES] = "processes",
		[EVICTION_TMP_SIZE] = "tmp-size",
		[EVICTION_DISK] = "disk",
	};

	return names[cause];
}

void eviction_cleanup(struct eviction *eviction)
{
	shares_cleanup(&eviction->base);
	shares_cleanup(&eviction->last.asleep);
}
