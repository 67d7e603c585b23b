#include "launcher/init/descendants.h"

#include <signal.h>

#include "base/fd.h"
#include "launcher/init/process-table.h"

static int compare_pids(const void *one, const void *other)
{
	return *(const pid_t *)one - *(const pid_t *)other;
}

/* By process group where it can be, since no fork slips past a signal to its group. */
void descendants_signal(pid_t top, int number)
{
	AUTO(fd) int proc = open("/proc", O_PATH | O_CLOEXEC);
	AUTO(process_table) struct process_table table = { 0 };
	VEC(pid_t) targets = { 0 };

	process_table_read(&table, proc, UINT64_MAX);

	const struct process_row *spared = process_table_find(&table, top);

	VEC_EACH (row, &table) {
		const struct process_row *first = process_table_find(&table, row->top);

		if (row->pid == top ||
		    (row->top != top && row->session != top && !(first && first->session == top)))
			continue;

		bool is_shared = row->group <= 1 || (spared && row->group == spared->group);

		VEC_PUSH(&targets, is_shared ? row->pid : -row->group);
		/* It may have left the group since. */
		if (number == SIGKILL)
			VEC_PUSH(&targets, row->pid);
	}
	if (targets.count > 1)
		qsort(targets.items, targets.count, sizeof(pid_t), compare_pids);
	VEC_EACH (target, &targets)
		if (target == targets.items || *target != target[-1])
			kill(*target, number);
	free(targets.items);
}
