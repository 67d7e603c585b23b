/* Counts the processes of a sandbox and their CPU time, through the sandbox's own /proc. */
#pragma once

#include "base/buffer.h"
#include "launcher/limits/reading.h"

struct member {
	uint64_t pid;
	uint64_t born; /* tells it from a later process of the same number */
	uint64_t threads;
	uint64_t ticks; /* its own CPU time */
};

struct members {
	struct member *items; /* by pid, without the init */
	size_t count;
	size_t capacity;
};

/* Empty when zeroed. */
struct proc_sample {
	struct members members;
	uint64_t seen_ticks;     /* of every process ever seen */
	uint64_t previous_total; /* of the living and all that they reaped, last time */
};

/* Raises `cpu_ns` and `tasks`. Stops early at more than `most_tasks`. -1 with errno. */
int proc_sample_take(struct proc_sample *proc_sample, int proc, uint64_t most_tasks,
		     struct reading *reading);
void proc_sample_cleanup(struct proc_sample *proc_sample);
