/* The mount plan as a call of bubblewrap. */
#pragma once

#include "base/buffer.h"
#include "base/error.h"

struct bwrap_call {
	char *program;
	/* Ends in "--", the init's path and the number of its end of the control socket. */
	struct strings argv;
	/* Every descriptor that argv names. They belong to the call. */
	VEC(int) fds;
	/* The supervisor's end of the SOCK_SEQPACKET pair that leads to the init. */
	int control;
};

/* Closes `fds`, once bwrap has its own. */
void bwrap_call_release(struct bwrap_call *call);
void bwrap_call_cleanup(struct bwrap_call *call);
