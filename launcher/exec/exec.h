/* One command in a sandbox: its streams, terminal, signals, limits and outcome. */
#pragma once

#include "launcher/report/outcome.h"
#include "launcher/sandbox/sandbox.h"

/*
 * Runs the command to its end, and serves the sandbox's loop meanwhile. Call it after
 * jobcontrol_block_signals(). After -1, `outcome` still says whether the command started, and what
 * it used.
 */
int exec_run(struct sandbox *sandbox, const struct strings *argv, struct outcome *outcome,
	     struct error *error);
