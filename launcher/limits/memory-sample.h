/*
 * The memory that a sandbox's processes really hold, as far as /proc shows it: private pages, in
 * RAM or swapped, and shared memory, each page once. Pages of files can be dropped and don't count.
 */
#pragma once

#include "launcher/limits/spike.h"

struct memory_sample {
	int proc;            /* the sandbox's; borrowed */
	int segments;        /* its /proc/sysvipc/shm, or -1; borrowed */
	uint64_t previous;   /* the last total */
	struct spike *spike; /* is told of each reading, or NULL; borrowed */
};

/* Raises `memory`. `in_files` is what the sandbox's tmpfs mounts hold. */
void memory_sample_measure(struct memory_sample *memory_sample,
			   const struct proc_sample *proc_sample, uint64_t in_files,
			   struct reading *reading);
