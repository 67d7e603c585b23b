/* The mount plan as a call of bubblewrap. */
#pragma once

#include "launcher/mount/overlay.h"
#include "launcher/mount/plan.h"

/* All of it is borrowed. */
struct bwrap_request {
	const char *program;
	const struct policy *policy;
	const struct plan *plan;
	const struct overlay *overlay;
	int control; /* the init's end of its socket */
	int filter;  /* a seccomp program in place of the policy's, or -1 */
};

/* Empty when zeroed. */
struct bwrap_call {
	/* Ends in "--", the init's path and the number of its end of the control socket. */
	struct strings argv;
	/* Every descriptor that argv names. They belong to the call. */
	VEC(int) fds;
};

/* Nothing is written or started. */
int bwrap_call_build(struct bwrap_call *call, const struct bwrap_request *request,
		     struct error *error);

/* Closes `fds`, once bwrap has its own. */
void bwrap_call_release(struct bwrap_call *call);
void bwrap_call_cleanup(struct bwrap_call *call);
