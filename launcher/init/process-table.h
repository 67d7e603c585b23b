/* The processes of a sandbox, read from its own /proc. */
#pragma once

#include <stdint.h>
#include <sys/types.h>

#include "base/buffer.h"

struct process_row {
	pid_t pid;
	pid_t parent;
	pid_t group;
	pid_t session;
	pid_t top;     /* the child of the init that it is, or descends from; 0 if unknown */
	uint64_t born; /* tells it from a later process of the same number */
	uint64_t threads;
	uint64_t ticks;        /* its own CPU time */
	uint64_t reaped_ticks; /* that of the children that it has waited for */
	uint64_t faults;       /* minor ones, likewise */
	uint64_t reaped_faults;
	uint64_t resident_pages;
};

/* By pid. Empty when zeroed. */
struct process_table {
	struct process_row *items;
	size_t count;
	size_t capacity;
};

/* All but `top`. False if the process is gone. */
bool process_row_read(int proc, pid_t pid, struct process_row *row);
/* Fills an empty table. Stops early once it has more than `most_tasks` threads. -1 with errno. */
int process_table_read(struct process_table *table, int proc, uint64_t most_tasks);
struct process_row *process_table_find(const struct process_table *table, pid_t pid);
void process_table_cleanup(struct process_table *table);
