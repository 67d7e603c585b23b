/*
 * All that is decided before a sandbox starts: options -> policy -> sources -> plan. `run`, `check`
 * and `explain` share it, so that none can disagree with another. Once made, it is only read.
 */
#pragma once

#include <sys/resource.h>

#include "launcher/bwrap/call.h"
#include "launcher/draft/draft.h"
#include "launcher/gateway/gateway.h"
#include "launcher/git/git.h"
#include "launcher/mount/content.h"
#include "launcher/mount/mountpoints.h"
#include "launcher/project/trusted.h"
#include "launcher/report/output.h"
#include "launcher/report/report.h"
#include "launcher/toolchain/lookup-monitor.h"
#include "policy/statement.h"

enum launch_purpose {
	LAUNCH_PLAN,  /* stops at the plan, and writes nothing */
	LAUNCH_CHECK, /* also refuses all that a run would, and writes nothing */
	LAUNCH_RUN,
};

struct launch;

/* Lets bwrap start while the rest of the launch is still being made. */
struct head_start {
	/* `outline` has only the main sources, and is gone after the call. The plan may differ. */
	void (*take)(struct head_start *head_start, const struct launch *launch, const char *bwrap,
		     const struct plan *outline);
};

/* The launch takes over `statements` and `labels`, and borrows the rest. */
struct launch_options {
	enum launch_purpose purpose;
	struct statements statements; /* the last layer of the policy */
	const char *name;             /* the sandbox's, for LAUNCH_RUN */
	const char *draft;            /* a name, or NULL */
	const char *from;             /* the draft that it starts as a copy of, or NULL */
	const char *report;           /* a path, or NULL */
	struct strings labels;
	const struct strings *command; /* for the report */
	bool trace;
	bool is_shared;                /* by the commands of `exec`, with none of its own */
	bool no_project;               /* leave out a trusted policy */
	bool at_repository;            /* the workspace is the enclosing repository */
	enum mount_method method;      /* to try first */
	struct observer *observer;     /* follows the copying of frozen sources, or NULL */
	struct head_start *head_start; /* or NULL */
};

/* After a failure, what could be made is there and the rest is NULL. */
struct launch {
	struct launch_options options;
	struct report *report;
	struct trust trust;
	struct trusted trusted; /* the project that holds the current directory */
	struct policy *policy;
	struct output *output;
	struct sources *sources;
	struct git git;
	struct gateway gateway;
	struct draft *draft;
	struct plan *plan;
	struct content content;
	struct mountpoints mountpoints;
	struct lookups monitored;
	char *bwrap;         /* the program */
	struct rlimit files; /* RLIMIT_NOFILE, as the caller had it */
};

/*
 * The two steps, on a zeroed launch. Each lists every fault that it can find. A launch that writes
 * nothing may go on to the second if the first left a policy.
 */
int launch_load(struct launch *launch, struct launch_options options, struct error *error);
int launch_prepare(struct launch *launch, struct error *error);
/* The file of the project's policy, if that is a layer of this launch; else NULL. */
const char *launch_project(const struct launch *launch);
/* Finds bwrap and builds its call, as a run would, to look at. */
int launch_rehearse_call(const struct launch *launch, struct bwrap_call *call, struct error *error);
void launch_cleanup(struct launch *launch);
