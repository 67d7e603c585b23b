/*
 * One command in a sandbox: its streams, terminal, signals, limits and outcome. Call these after
 * jobcontrol_block_signals().
 */
#pragma once

#include "launcher/exec/jobcontrol.h"
#include "launcher/exec/pipes.h"
#include "launcher/exec/streams.h"
#include "launcher/limits/limits.h"
#include "launcher/sandbox/sandbox.h"

struct exec {
	const struct launch *launch;
	struct sandbox *sandbox;
	struct setup setup;
	int spec; /* argv, environment and directory, for the init */
	struct terminal terminal;
	struct streams streams;
	struct pipes *pipes; /* borrowed, or NULL; the caller may set it before exec_run() */
	struct jobcontrol control;
	struct limits limits;
	struct loop_source messages; /* from the init */
	int workspace;               /* as the sandbox sees it, if something is to be collected */
	bool running;
	bool has_ending; /* false if the init was killed */
	struct ending ending;
};

/* Does what needs no sandbox yet. Borrows the launch. Clean up after a failure too. */
int exec_open(struct exec *exec, const struct launch *launch, const struct strings *argv,
	      struct error *error);
/*
 * Has the started sandbox verified, runs the command to its end, and serves the sandbox's loop
 * meanwhile. After -1, `outcome` still says whether the command started, and what it used.
 */
int exec_run(struct exec *exec, struct sandbox *sandbox, struct outcome *outcome,
	     struct error *error);
void exec_cleanup(struct exec *exec);
