/*
 * Reads what git has logged of itself in the sandbox, in the format of trace2.normalTarget. The
 * command can forge it, so it only ever decides what is said.
 */
#pragma once

#include "base/buffer.h"

/* Empty when zeroed. */
struct git_trace {
	bool ran;
	bool pushed;
	bool tagged;
	bool committed;           /* a command ran that can make a commit */
	struct strings unwritten; /* the sandbox's paths that a checkout may have failed on */
	struct strings unremoved; /* those of them that it meant to remove */
	struct strings errors;    /* the other messages */
};

/* Takes over `file`, which may be -1. */
void git_trace_read(struct git_trace *trace, int file);
void git_trace_cleanup(struct git_trace *trace);
