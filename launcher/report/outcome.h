/* How a run ended, as plain data. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "base/memory.h"

enum {
	EXIT_LIMIT = 124,
	EXIT_FAILED = 125,
	EXIT_SIGNAL_BASE = 128,
};

enum outcome_status {
	OUTCOME_REFUSED, /* the command never started */
	OUTCOME_EXITED,
	OUTCOME_SIGNALED,
	OUTCOME_LIMIT,
	OUTCOME_FAILED, /* pinwrap failed after the start */
};

/* Who has yet to die of the Ctrl-C that ended the command. */
enum interrupt {
	INTERRUPT_NOBODY,
	INTERRUPT_SELF,
	INTERRUPT_JOB, /* typed in raw mode, so the kernel told no one outside */
};

struct usage {
	uint64_t wall_ns;
	uint64_t cpu_ns;
	uint64_t peak_memory;
	bool from_cgroup;
};

/* What was held against one limit. */
struct figure {
	const char *key; /* the limit's */
	uint64_t value;
	bool is_time; /* in nanoseconds */
};

struct figures {
	struct figure items[8];
	size_t count;
};

struct result_file {
	char *path;   /* relative to the workspace, and to `collect-to` */
	char *digest; /* NULL if it was left out */
	uint64_t size;
	const char *reason; /* why it was left out, or NULL */
};

/* Zeroed, it is a refusal. */
struct outcome {
	enum outcome_status status;
	bool ended;    /* exit_code or signal is known */
	int exit_code; /* 126 or 127 after an `exec_errno` */
	int signal;    /* that ended the command, or 0 */
	enum interrupt interrupt;
	int exec_errno;    /* why the command could not be executed, or 0 */
	const char *limit; /* the key's name, or NULL */
	struct usage usage;
	struct figures judged;
	bool abstract_sockets_open; /* the host's, for want of Landlock */
	bool signal_from_outside;   /* pinwrap was sent one that ends a process by default */
	bool sandbox_ended;         /* around a command of `exec`, so perhaps before it was done */
	VEC(struct result_file) collected;
};

void outcome_note_signal(struct outcome *outcome, int number);
/*
 * What `run` exits with. Call it last: if Ctrl-C ended the command, pinwrap dies here of the
 * same signal, which is what tells a shell to leave its loop.
 */
int outcome_exit_status(const struct outcome *outcome);
void outcome_cleanup(struct outcome *outcome);
