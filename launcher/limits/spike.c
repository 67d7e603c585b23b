#include "launcher/limits/spike.h"

#include <string.h>
#include <unistd.h>

#include "launcher/limits/amount.h"
#include "launcher/limits/counter.h"

enum {
	FAULT_AROUND = 16, /* pages, at the least */
	/* The C library and the loader, for a process that no reading saw with them. */
	LEAST_MAPPED = 1536 * KIB,
	/* Each processor holds back some of its count, so one peak can read differently twice. */
	COUNTER_SLACK = 512 * KIB,
};

static uint64_t faulted_bytes(const struct interval *interval)
{
	return amount_excess(interval->faults * (uint64_t)sysconf(_SC_PAGESIZE),
			     interval->before.writable);
}

static uint64_t most_private(const struct interval *interval)
{
	return interval->before.anonymous + faulted_bytes(interval);
}

/*
 * Of a resident size that was reached in the interval. Solves private + files / 16 = faulted and
 * private + files = growth. A file that is written faults page by page, so it is taken off both.
 */
static uint64_t private_part(const struct interval *interval, uint64_t peak)
{
	const struct resident *before = &interval->before;
	uint64_t growth =
		amount_excess(peak, before->anonymous + before->mapped + before->writable);
	uint64_t added =
		amount_excess(FAULT_AROUND * faulted_bytes(interval), growth) / (FAULT_AROUND - 1);

	return amount_least(before->anonymous + amount_least(added, growth),
			    amount_excess(peak, amount_most(before->mapped, LEAST_MAPPED)));
}

static void suspect(struct spike *spike, struct interval interval)
{
	if (most_private(&interval) > most_private(&spike->suspect))
		spike->suspect = interval;
}

static int compare_residents(const void *one, const void *other)
{
	return ((const struct resident *)one)->pid - ((const struct resident *)other)->pid;
}

static const struct resident *find(const struct residents *residents, pid_t pid, uint64_t born)
{
	const struct resident key = { .pid = pid };
	const struct resident *found = residents->count
					       ? bsearch(&key, residents->items, residents->count,
							 sizeof(key), compare_residents)
					       : NULL;

	return found && found->born == born ? found : NULL;
}

static uint64_t writable_mappings(int proc, pid_t pid)
{
	AUTO(string) char *name = xasprintf("%d/maps", pid);
	AUTO(string) char *maps = counter_text(proc, name);
	uint64_t bytes = 0;

	/* A line starts "7f00-7f80 rw-s". */
	for (char *rest = maps, *at; (at = strsep(&rest, "\n"));) {
		uint64_t start = strtoull(at, &at, 16);
		uint64_t end = *at == '-' ? strtoull(at + 1, &at, 16) : start;

		if (strnlen(at, 5) == 5 && at[2] == 'w' && at[4] == 's')
			bytes += end - start;
	}
	return bytes;
}

/* A living process had a peak since the last reading, and has given some of it back. */
static void note_peak(int proc, struct interval interval, const struct resident *now,
		      struct reading *reading)
{
	struct process_row again;

	/* The row was read before the status, and may lack the faults of the peak. */
	if (process_row_read(proc, now->pid, &again) && again.born == now->born)
		interval.faults = amount_excess(again.faults, interval.before.faults);
	interval.before.writable = amount_most(interval.before.writable, now->writable);
	reading_raise(&reading->memory, amount_least(private_part(&interval, now->highest),
						     amount_excess(now->highest, now->mapped)));
}

void spike_note(struct spike *spike, int proc, const struct process_row *member, const char *status,
		struct reading *reading)
{
	const struct resident *known = find(&spike->known, member->pid, member->born);

	/* Its last faults will show in its parent's count. */
	if (!status) {
		if (known)
			VEC_PUSH(&spike->found, *known);
		return;
	}

	struct interval interval = { .before = known ? *known : (struct resident){ 0 } };
	const struct resident *before = &interval.before;
	struct resident now = {
		.pid = member->pid,
		.born = member->born,
		.faults = member->faults,
		.anonymous = counter_find(status, "RssAnon:") * KIB,
		.mapped = (counter_find(status, "RssFile:") + counter_find(status, "RssShmem:")) *
			  KIB,
		.highest = counter_find(status, "VmHWM:") * KIB,
	};

	interval.faults = amount_excess(now.faults, before->faults);
	/* They matter only while they are being filled. */
	now.writable = now.mapped != before->mapped || (before->writable && interval.faults)
			       ? writable_mappings(proc, now.pid)
			       : before->writable;
	if (now.highest > amount_most(before->highest, now.anonymous + now.mapped) + COUNTER_SLACK)
		note_peak(proc, interval, &now, reading);
	/* An execve() forgets the highest size, as an end does. */
	if (!known || now.highest + COUNTER_SLACK < before->highest)
		suspect(spike, interval);
	reading_raise(&spike->highest_seen, now.highest);
	VEC_PUSH(&spike->found, now);
}

void spike_end_reading(struct spike *spike, uint64_t reaped_faults)
{
	struct resident largest = { 0 };

	VEC_EACH (known, &spike->known) {
		if (find(&spike->found, known->pid, known->born))
			continue;
		spike->gone_faults += known->faults;
		if (known->anonymous >= largest.anonymous)
			largest = *known;
	}

	uint64_t faults = amount_excess(reaped_faults, spike->gone_faults + spike->unseen_faults);

	suspect(spike, (struct interval){ largest.anonymous >= spike->gone.anonymous ? largest
										     : spike->gone,
					  faults });
	spike->unseen_faults += faults;
	/* A child can be reaped between the reading of its parent and its own. */
	spike->gone = faults ? (struct resident){ 0 } : largest;
	free(spike->known.items);
	spike->known = spike->found;
	spike->found = (struct residents){ 0 };
}

void spike_conclude(struct spike *spike, const struct ending *ending, struct reading *reading)
{
	if (!ending->lingers)
		spike_end_reading(spike, ending->faults);
	/* Else a reading has seen that peak. */
	if (ending->largest_resident > spike->highest_seen + COUNTER_SLACK)
		reading_raise(&reading->memory,
			      private_part(&spike->suspect, ending->largest_resident));
}

void spike_cleanup(struct spike *spike)
{
	free(spike->known.items);
	free(spike->found.items);
	*spike = (struct spike){ 0 };
}
