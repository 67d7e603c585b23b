/* Counts the processes of a sandbox, or of one command in it, and their CPU time. */
#pragma once

#include "launcher/init/process-table.h"
#include "launcher/limits/reading.h"

/* Empty when zeroed. */
struct proc_sample {
	pid_t subreaper;              /* only what is below it counts; 0 for all but the init */
	struct process_table members; /* those that count */
	uint64_t tasks;               /* theirs */
	uint64_t seen_ticks;          /* of every process ever seen */
	uint64_t previous_total;      /* of the living and all that they reaped, last time */
	uint64_t reaped_faults;       /* of all that were waited for */
};

/* Raises `cpu_ns` and `tasks`. Stops early at more than `most_tasks`. -1 with errno. */
int proc_sample_take(struct proc_sample *proc_sample, int proc, uint64_t most_tasks,
		     struct reading *reading);
void proc_sample_cleanup(struct proc_sample *proc_sample);
