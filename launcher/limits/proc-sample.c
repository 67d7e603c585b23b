#include "launcher/limits/proc-sample.h"

#include <unistd.h>

#include "base/clock.h"
#include "launcher/limits/amount.h"

static uint64_t new_ticks(const struct process_table *before, const struct process_row *member)
{
	const struct process_row *known = process_table_find(before, member->pid);

	if (!known || known->born != member->born)
		return member->ticks;
	return amount_excess(member->ticks, known->ticks);
}

/*
 * Two sums, as each has a blind spot. Adding up what was seen misses short lives. The kernel's
 * totals miss the children of a parent that ignores SIGCHLD, and count a child twice if it is
 * reaped between two reads, which can't happen to it again at the next sample.
 */
static void note_cpu(struct proc_sample *proc_sample, uint64_t total, struct reading *reading)
{
	uint64_t tick = SECOND / (uint64_t)sysconf(_SC_CLK_TCK);

	reading_raise(&reading->cpu_ns, proc_sample->seen_ticks * tick);
	reading_raise(&reading->cpu_ns, amount_least(total, proc_sample->previous_total) * tick);
	proc_sample->previous_total = total;
}

int proc_sample_take(struct proc_sample *proc_sample, int proc, uint64_t most_tasks,
		     struct reading *reading)
{
	AUTO(process_table) struct process_table table = { 0 };
	struct process_table members = { 0 };
	pid_t subreaper = proc_sample->subreaper;
	uint64_t tasks = 0, total = 0;

	if (process_table_read(&table, proc, most_tasks) < 0)
		return -1;
	proc_sample->reaped_faults = 0;
	VEC_EACH (row, &table) {
		if (subreaper && row->top != subreaper)
			continue;
		total += row->reaped_ticks;
		proc_sample->reaped_faults += row->reaped_faults;
		if (row->pid == 1 || row->pid == subreaper)
			continue;
		total += row->ticks;
		tasks += row->threads;
		proc_sample->seen_ticks += new_ticks(&proc_sample->members, row);
		VEC_PUSH(&members, *row);
	}
	process_table_cleanup(&proc_sample->members);
	proc_sample->members = members;
	proc_sample->tasks = tasks;
	reading_raise(&reading->tasks, tasks);
	note_cpu(proc_sample, total, reading);
	return 0;
}

void proc_sample_cleanup(struct proc_sample *proc_sample)
{
	process_table_cleanup(&proc_sample->members);
}
