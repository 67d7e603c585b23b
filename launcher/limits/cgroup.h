/*
 * A cgroup v2 for one sandbox. For `run`, bwrap starts in it, so nothing ever runs outside it. For
 * `start` it holds one cgroup for each command, and the init stays out of the limits' reach.
 */
#pragma once

#include "launcher/limits/reading.h"
#include "policy/policy.h"

struct cgroup {
	int parent;
	int fd; /* -1 if there is none */
	char *name;
	bool limits_processes;
	bool counts_processes; /* and it has a limit on them */
	bool is_below;         /* a command's, in its sandbox's */
	bool is_shared;        /* it holds those of commands */
	uint64_t setup_cpu_ns;
};

#define CGROUP_EMPTY                   \
	{                              \
		.parent = -1, .fd = -1 \
	}

/* Returns NULL, or a constant that says why no cgroup could be had. */
const char *cgroup_open(struct cgroup *cgroup);
/* Opens one if the policy requires it, or allows it and it is `wanted`. Only the first can fail. */
int cgroup_choose(struct cgroup *cgroup, const struct limits_policy *limits, bool wanted,
		  struct error *error);
/* Lets it hold cgroups in place of processes. */
int cgroup_share(struct cgroup *cgroup, struct error *error);
/* Makes one in the shared `parent`, which is borrowed, and moves a process there. */
int cgroup_enter_below(struct cgroup *cgroup, int parent, pid_t pid, struct error *error);
/* Once the sandbox is set up: applies the limits, and starts counting time. */
int cgroup_arm(struct cgroup *cgroup, const struct limits_policy *limits, struct error *error);
/* Raises the figures in `reading` to the cgroup's. */
void cgroup_read(const struct cgroup *cgroup, struct reading *reading);
/* Kills all in a command's cgroup, from Linux 5.14. Does nothing to any other. */
void cgroup_kill_command(const struct cgroup *cgroup);
/* Removes it, with those in it, unless a process is left. */
void cgroup_cleanup(struct cgroup *cgroup);
