/* A cgroup v2 for one run. bwrap starts in it, so the sandbox never runs outside it. */
#pragma once

#include "launcher/limits/reading.h"
#include "policy/policy.h"

struct cgroup {
	int parent;
	int fd; /* -1 if there is none */
	char *name;
	bool limits_processes;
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
/* Once the sandbox is set up: applies the limits, and starts counting time. */
int cgroup_arm(struct cgroup *cgroup, const struct limits_policy *limits, struct error *error);
/* Raises the figures in `reading` to the cgroup's. */
void cgroup_read(const struct cgroup *cgroup, struct reading *reading);
/* Removes it. No process may be left in it. */
void cgroup_cleanup(struct cgroup *cgroup);
