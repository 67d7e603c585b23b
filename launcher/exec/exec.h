/*
 * One command in a sandbox: its streams, terminal, signals, limits and outcome. Call these in the
 * order given, after jobcontrol_block_signals().
 */
#pragma once

#include "launcher/exec/jobcontrol.h"
#include "launcher/exec/pipes.h"
#include "launcher/exec/streams.h"
#include "launcher/limits/limits.h"

/* All of it is borrowed. */
struct exec_options {
	const struct strings *argv; /* empty for a sandbox that only waits for `exec` */
	const struct strings *environment;
	const char *directory;
	const struct limits_policy *limits;
	const struct output *output; /* or NULL */
	struct pipes *pipes;
	enum streams_mode mode;
	struct setup setup; /* the caller's part; exec_open() adds the rest */
};

struct exec {
	struct exec_options options;
	struct init_client *leader; /* the init, or a subreaper */
	pid_t leader_inside;
	struct loop *loop;
	struct setup setup;
	int spec; /* argv, environment and directory, for the leader */
	struct terminal terminal;
	struct streams streams;
	struct jobcontrol control;
	struct limits limits;
	struct loop_source messages; /* from the leader */
	int listener;                /* of the command's filter, for the caller to take; or -1 */
	bool announced;              /* a detached command has started */
	bool is_closing;             /* the init has begun to kill the rest */
	bool running;
	bool has_ending; /* false if the leader was killed */
	struct ending ending;
};

#define EXEC_NONE                                                                 \
	{                                                                         \
		.spec = -1, .terminal = TERMINAL_EMPTY, .streams = STREAMS_EMPTY, \
		.control.signals = -1, .listener = -1                             \
	}

/* Does what needs no sandbox yet. */
int exec_open(struct exec *exec, const struct exec_options *options, struct error *error);
/* Hands the command over. `filter` is for SETUP_FILTER, or -1. Borrows the leader. */
int exec_send(struct exec *exec, struct init_client *leader, int filter, struct error *error);
/* Returns 1 once the leader is ready to start it, or 0 if the leader is gone. */
int exec_prepare(struct exec *exec, uint64_t deadline, struct error *error);
/* Borrows the loop and the monitor. */
void exec_start(struct exec *exec, struct loop *loop, struct usage_monitor *monitor);

/* While it is `running`, call these in turn. The first serves the whole loop. */
int exec_wait(struct exec *exec, uint64_t deadline, struct error *error);
int exec_enforce(struct exec *exec, struct error *error);
/* TERM to all of it, and KILL after the grace. */
void exec_stop(struct exec *exec);

/* Leaves the loop, and kills a command that has not ended. */
void exec_end(struct exec *exec, struct outcome *outcome);
/*
 * Delivers the last output, completes the outcome, and lets background processes go on if they may.
 * `loop` has whatever else is to be served meanwhile, and is of no further use.
 */
int exec_conclude(struct exec *exec, struct loop *loop, struct outcome *outcome,
		  struct error *error);
void exec_cleanup(struct exec *exec);
