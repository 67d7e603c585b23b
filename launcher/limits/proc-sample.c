#include "launcher/limits/proc-sample.h"

#include <string.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/fd.h"
#include "launcher/limits/counter.h"

/* Of /proc/PID/stat, as proc(5) numbers them. */
enum {
	FIELD_STATE = 3,
	FIELD_USER = 14,
	FIELD_SYSTEM,
	FIELD_CHILDREN_USER,
	FIELD_CHILDREN_SYSTEM,
	FIELD_THREADS = 20,
	FIELD_BORN = 22,
	FIELD_COUNT,
};

/* False if the process is gone. */
static bool read_member(int proc, const char *pid, struct member *member, uint64_t *reaped_ticks)
{
	AUTO(string) char *name = xasprintf("%s/stat", pid);
	AUTO(string) char *text = counter_text(proc, name);
	/* The process chooses its name, which may hold spaces and parentheses. */
	const char *at = text ? strrchr(text, ')') : NULL;
	uint64_t fields[FIELD_COUNT] = { 0 };

	for (int field = FIELD_STATE; at && field < FIELD_COUNT; field++) {
		at = strchr(at + 1, ' ');
		fields[field] = at ? strtoull(at, NULL, 10) : 0;
	}
	*member = (struct member){ .pid = counter_find(pid, ""),
				   .born = fields[FIELD_BORN],
				   .threads = fields[FIELD_THREADS],
				   .ticks = fields[FIELD_USER] + fields[FIELD_SYSTEM] };
	*reaped_ticks = fields[FIELD_CHILDREN_USER] + fields[FIELD_CHILDREN_SYSTEM];
	return at != NULL;
}

static int compare_members(const void *one, const void *other)
{
	const struct member *a = one, *b = other;

	return (a->pid > b->pid) - (a->pid < b->pid);
}

static uint64_t new_ticks(const struct members *before, const struct member *member)
{
	const struct member *known = before->count ? bsearch(member, before->items, before->count,
							     sizeof(*member), compare_members)
						   : NULL;

	if (!known || known->born != member->born)
		return member->ticks;
	return member->ticks > known->ticks ? member->ticks - known->ticks : 0;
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
	reading_raise(&reading->cpu_ns, clock_earlier(total, proc_sample->previous_total) * tick);
	proc_sample->previous_total = total;
}

int proc_sample_take(struct proc_sample *proc_sample, int proc, uint64_t most_tasks,
		     struct reading *reading)
{
	AUTO(strings) struct strings names = { 0 };
	struct members members = { 0 };
	uint64_t tasks = 0, total = 0;

	if (fd_list(proc, &names) < 0)
		return -1;
	for (size_t i = 0; i < names.count && tasks <= most_tasks; i++) {
		struct member member;
		uint64_t reaped;

		if (!counter_find(names.items[i], "") ||
		    !read_member(proc, names.items[i], &member, &reaped))
			continue;
		total += reaped;
		if (member.pid == 1)
			continue;
		total += member.ticks;
		tasks += member.threads;
		proc_sample->seen_ticks += new_ticks(&proc_sample->members, &member);
		VEC_PUSH(&members, member);
	}
	if (members.count > 1)
		qsort(members.items, members.count, sizeof(*members.items), compare_members);
	free(proc_sample->members.items);
	proc_sample->members = members;
	reading_raise(&reading->tasks, tasks);
	note_cpu(proc_sample, total, reading);
	return 0;
}

void proc_sample_cleanup(struct proc_sample *proc_sample)
{
	free(proc_sample->members.items);
	*proc_sample = (struct proc_sample){ 0 };
}
