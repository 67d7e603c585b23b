/* Runs a prepared sandbox to its end: streams, terminal, signals, limits and collected files. */
#pragma once

#include <sys/resource.h>

#include "launcher/bwrap/argv.h"
#include "launcher/draft/draft.h"
#include "launcher/mount/guard.h"
#include "launcher/net/network.h"
#include "launcher/report/outcome.h"
#include "launcher/report/output.h"
#include "launcher/trace/trace.h"
#include "policy/policy.h"

/* All of it is borrowed. */
struct job {
	const struct policy *policy;
	struct bwrap_call *call;
	const struct strings *command;
	const struct strings *environment;
	const char *directory; /* inside */
	/* Inside: the top of each writable tmpfs. A full one is the limit `tmp-size`. */
	const struct strings *tmpfs;
	const struct output *output;
	struct guard *guard;
	struct network *network; /* or NULL */
	struct draft *draft;     /* or NULL */
	struct trace *trace;     /* or NULL; serves the listener of `command_filter` */
	int command_filter;      /* a seccomp program that spares the init, or -1 */
	bool reported;           /* measure its usage even if no limit needs it */
	struct rlimit files;     /* the command's RLIMIT_NOFILE */
};

/*
 * Returns when no process of the sandbox is left. After -1, `outcome` still says whether the
 * command started, and what it used. Signals that would end pinwrap stay blocked afterwards, so
 * that the caller can tidy up; it should leave through outcome_exit_status().
 */
int supervise(const struct job *job, struct outcome *outcome, struct error *error);
