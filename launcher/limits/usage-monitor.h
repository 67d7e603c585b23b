/* Measures a sandbox, by a cgroup where one can be had and else by sampling. */
#pragma once

#include "launcher/init/client.h"
#include "launcher/limits/cgroup.h"
#include "launcher/limits/memory-sample.h"
#include "launcher/limits/tmpfs.h"
#include "launcher/mount/plan.h"

struct usage_monitor {
	const struct policy *policy;
	struct strings in_memory; /* inside: the top of each writable tmpfs or vanishing overlay */
	struct cgroup cgroup;
	bool counts_processes; /* by sampling */
	bool weighs_memory;    /* by sampling */
	bool races_forks;      /* the kernel doesn't hold them back */
	int proc;
	struct proc_sample proc_sample;
	struct memory_sample memory_sample;
	struct tmpfs tmpfs;
	struct reading reading;
	struct tmpfs_use files;
};

#define USAGE_MONITOR_EMPTY                        \
	{                                          \
		.cgroup = CGROUP_EMPTY, .proc = -1 \
	}

/* Chooses the means. A run that is `reported` is measured even if no limit needs it. */
int usage_monitor_open(struct usage_monitor *monitor, const struct policy *policy, bool reported,
		       struct error *error);
/* Adds what the kernel is to enforce on each process. */
void usage_monitor_fill_setup(const struct usage_monitor *monitor, struct setup *setup);
/* Once the sandbox is ready. */
int usage_monitor_attach(struct usage_monitor *monitor, const struct plan *plan,
			 const struct init_client *init, struct error *error);
/* Whether there is anything to read while the command runs. */
bool usage_monitor_is_needed(const struct usage_monitor *monitor);
/* Brings `reading` and `files` up to date. */
int usage_monitor_read(struct usage_monitor *monitor, struct error *error);
/* The last reading. `ending` is NULL if the init was killed. */
void usage_monitor_finish(struct usage_monitor *monitor, const struct ending *ending);
/* Lets go of the sandbox's file systems. */
void usage_monitor_detach(struct usage_monitor *monitor);
/* After the last process is gone. */
void usage_monitor_cleanup(struct usage_monitor *monitor);
