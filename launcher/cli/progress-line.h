/*
 * Follows long work on a tree. It shows a line on standard error if that is a terminal, and holds
 * back the signals that end a program until the work has stopped and cleaned up after itself.
 */
#pragma once

#include <signal.h>

#include "launcher/tree/observer.h"

struct progress_line {
	struct observer observer; /* for the job */
	sigset_t held;
	sighandler_t on_large_file; /* to put back */
	bool on_terminal;
	bool is_shown;
	uint64_t next_draw;
};

struct progress_line progress_line_start(void);
/* One that starts and cleans up through its observer's `begin` and `end`. */
struct progress_line progress_line_idle(void);
/* Wipes the line. A signal that was held back ends the program here. */
void progress_line_cleanup(struct progress_line *display);
