/*
 * "run --trace": the kernel suspends each refused call, and each call that takes a path, until the
 * supervisor has recorded it. The call then gets the result that it would without a trace.
 */
#pragma once

#include "base/loop.h"
#include "launcher/trace/finding.h"

struct trace;

/* Borrows the policy and the plan. */
int trace_open(const struct policy *policy, const struct plan *plan, struct trace **trace,
	       struct error *error);
/* Borrowed seccomp programs: for bwrap, and for the command, to be loaded with a listener. */
int trace_init_filter(const struct trace *trace);
int trace_command_filter(const struct trace *trace);

/* Takes over a command's listener, and borrows the sandbox's root directory. */
int trace_attach(struct trace *trace, int listener, int root, struct error *error);
/* Has the loop answer each call. After a failure there, the run must end. */
void trace_join(struct trace *trace, struct loop *loop);

/*
 * For after the run: only now is the host asked about the paths, so that the command can't learn
 * from an answer's delay what is there. Sorts the latest first.
 */
void trace_conclude(const struct trace *trace, struct findings *findings);

void trace_free(struct trace *trace);
DEFINE_AUTO(trace, struct trace *, trace_free)
