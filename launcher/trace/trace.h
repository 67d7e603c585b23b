/*
 * "run --trace": the kernel suspends each refused call, and each call that takes a path, until the
 * supervisor has recorded it. The call then gets the result that it would without a trace.
 */
#pragma once

#include "launcher/rename/renamer.h"
#include "launcher/trace/finding.h"

struct trace;

/* Borrows the policy, the plan and the renamer. */
int trace_open(const struct policy *policy, const struct plan *plan, const struct renamer *renamer,
	       struct trace **trace, struct error *error);
/* Borrowed seccomp programs: for bwrap, and for the command, to be loaded with a listener. */
int trace_init_filter(const struct trace *trace);
int trace_command_filter(const struct trace *trace);

/* Records a suspended call, and answers it as a notifier's `decide` does. `root` is the sandbox's.
 */
int trace_decide(struct trace *trace, const struct notification *call, int root);

/*
 * For after the run: only now is the host asked about the paths, so that the command can't learn
 * from an answer's delay what is there. Sorts the latest first.
 */
void trace_conclude(const struct trace *trace, struct findings *findings);

void trace_free(struct trace *trace);
DEFINE_AUTO(trace, struct trace *, trace_free)
