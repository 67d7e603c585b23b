/*
 * One process's peak of private memory between two readings. The kernel keeps each process's
 * highest resident size, but that has the pages of mapped files too. Page faults tell the two
 * apart: a private page takes one of its own, and a file is mapped 16 pages at a time.
 *
 * Stopping a process to look would be exact, but changes what it does: ptrace shuts out debuggers
 * and sanitizers, and a seccomp listener makes fork() and exit() fail when a signal arrives.
 */
#pragma once

#include "launcher/init/protocol.h"
#include "launcher/limits/proc-sample.h"

/* A process at one reading. Sizes are in bytes. */
struct resident {
	pid_t pid;
	uint64_t born;
	uint64_t faults;
	uint64_t anonymous;
	uint64_t mapped;   /* files and shared memory */
	uint64_t writable; /* the size of its shared mappings that it may write */
	uint64_t highest;  /* resident size since its last execve() */
};

struct residents {
	struct resident *items; /* by `pid` */
	size_t count;
	size_t capacity;
};

/* From a reading of a process, or from its start, to its next reading or its end. */
struct interval {
	struct resident before;
	uint64_t faults;
};

/* Empty when zeroed. */
struct spike {
	struct residents known; /* at the last reading */
	struct residents found; /* at this one */
	uint64_t highest_seen;
	uint64_t gone_faults;    /* that processes which have ended had at their last reading */
	uint64_t unseen_faults;  /* that they took after it */
	struct resident gone;    /* the largest of them, if its faults are yet to show */
	struct interval suspect; /* the last of a program, in which it could have held most */
};

/* For each member at a reading, by pid. `status` is its file, or NULL if it has no memory left. */
void spike_note(struct spike *spike, int proc, const struct process_row *member, const char *status,
		struct reading *reading);
/* After the last of them, with the sample's `reaped_faults`. */
void spike_end_reading(struct spike *spike, uint64_t reaped_faults);
/* Raises `memory` by the processes that have ended. If some linger, take a reading first. */
void spike_conclude(struct spike *spike, const struct ending *ending, struct reading *reading);
void spike_cleanup(struct spike *spike);
