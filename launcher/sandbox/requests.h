/* What the owner of a sandbox does for its clients. */
#pragma once

#include "launcher/control/server.h"
#include "launcher/exec/exec.h"
#include "launcher/sandbox/sandbox.h"

/* Callbacks into cli/, which words the advice and which this part may not include. */
struct requests_advisor {
	const char *(*choose_shell)(const struct plan *plan);
	/*
	 * Adds the lines on what a command missed, and one for each of `notices`. Of `outcome`,
	 * only the ending is filled in.
	 */
	void (*advise)(const struct launch *launch, const char *program,
		       const struct outcome *outcome, const struct lookups *seen,
		       const struct strings *notices, struct strings *lines);
};

/* All that it points to is borrowed. */
struct requests {
	struct control_server server;
	struct sandbox *sandbox;
	struct exec *own; /* the sandbox's own command, which may be empty */
	const struct requests_advisor *advisor;
	const char *shell; /* once a client has asked for it */
	bool abstract_sockets_open;
	bool is_stopping;
	bool stopper_has_terminal;
};

#define REQUESTS_NONE                         \
	{                                     \
		.server = CONTROL_SERVER_NONE \
	}

/* Has the sandbox's loop serve them. */
void requests_join(struct requests *requests);
/* Whether some client runs a command, or copies files. */
bool requests_are_busy(const struct requests *requests);
/* Tells each cp to give up. Call it while the guard still works. */
void requests_end_copies(const struct requests *requests);
/* Once no process is left: tells the clients whose commands were running. */
void requests_tell_ending(const struct requests *requests);
/* Answers those who asked for the stop. Returns whether any of them got the lines. */
bool requests_tell_stopped(const struct requests *requests, bool failed,
			   const struct strings *lines);
