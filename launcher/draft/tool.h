/* Runs the programs that work on a draft for pinwrap, and turns their failures into faults. */
#pragma once

#include "base/buffer.h"
#include "base/error.h"

/* The program on PATH, outside the workspace; or NULL. The caller frees it. */
char *tool_find(const char *name, const char *workspace_path);

struct tool_call {
	const char *const *words; /* they end in NULL */
	const char *name;         /* for a fault; NULL for the program and the first word */
	int in;                   /* if above 0: a file, read from its present position */
	int out;                  /* if above 0 */
	struct buffer *output;    /* or NULL; in the place of `out` */
	int highest_status;       /* that is no failure */
};

/* `start` has the program's path and its first arguments. Returns the exit status. */
int tool_run(const char *const *start, char *const *environment, struct tool_call call,
	     struct error *error);
