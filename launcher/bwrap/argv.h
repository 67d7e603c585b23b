/* The mount plan as a call of bubblewrap. */
#pragma once

#include "launcher/mount/overlay.h"
#include "launcher/mount/plan.h"

struct bwrap_call {
	char *program;
	/* Ends in "--", the init's path and the number of its end of the control socket. */
	struct strings argv;
	/* Every descriptor that argv names. They belong to the call. */
	VEC(int) fds;
	/* The supervisor's end of the SOCK_SEQPACKET pair that leads to the init. */
	int control;
	/* Borrowed, and set before building: a seccomp program in place of the policy's, or -1. */
	int filter;
};

#define BWRAP_CALL_NONE ((struct bwrap_call){ .control = -1, .filter = -1 })

/* Finds bwrap, and builds its arguments. Nothing is written or started. */
int bwrap_call_build(struct bwrap_call *call, const struct policy *policy, const struct plan *plan,
		     const struct overlay *overlay, struct error *error);

/* Closes `fds`, once bwrap has its own. */
void bwrap_call_release(struct bwrap_call *call);
void bwrap_call_cleanup(struct bwrap_call *call);
