/* Starts the command, as the leader of a process group of its own. */
#pragma once

#include "launcher/init/protocol.h"

/* A descriptor of the init's, and the number that the command gets it under. */
struct placement {
	int fd;
	int number;
};

struct placements {
	struct placement *items;
	size_t count;
	size_t capacity;
};

struct start {
	const struct setup *setup;
	const struct exec_spec *spec;
	const struct buffer *filter; /* empty, or an array of struct sock_filter */
	bool wants_listener;
	int control; /* takes LISTENING */
	int streams[3];
	const struct placements *pipes;
	int foreground; /* the terminal that the command is to own from the start, or -1 */
};

/*
 * Returns the child, or -1 with errno. If the program could not be executed, `exec_errno` says
 * why, and the child exits with 126 or 127 as a shell's would.
 */
pid_t start_command(const struct start *start, int *exec_errno);
