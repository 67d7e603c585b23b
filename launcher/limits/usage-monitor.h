/* Measures a sandbox, by a cgroup where one can be had and else by sampling. */
#pragma once

#include "launcher/limits/cgroup.h"
#include "launcher/limits/memory-sample.h"
#include "launcher/limits/tmpfs.h"
#include "launcher/supervise/sandbox.h"
#include "launcher/supervise/supervise.h"

struct usage_monitor {
	const struct job *job;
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

/* Chooses the means, and adds to `setup` what the kernel is to enforce on each process. */
int usage_monitor_open(struct usage_monitor *monitor, const struct job *job, struct setup *setup,
		       struct error *error);
/* Once the sandbox is ready. */
int usage_monitor_attach(struct usage_monitor *monitor, const struct sandbox *sandbox,
			 struct error *error);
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
