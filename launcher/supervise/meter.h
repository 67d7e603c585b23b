/* Measures a sandbox, by a cgroup where one can be had and else by sampling. */
#pragma once

#include "launcher/supervise/cgroup.h"
#include "launcher/supervise/footprint.h"
#include "launcher/supervise/sandbox.h"
#include "launcher/supervise/supervise.h"
#include "launcher/supervise/tmpfs.h"

struct meter {
	const struct job *job;
	struct cgroup cgroup;
	bool counts_processes; /* by sampling */
	bool weighs_memory;    /* by sampling */
	bool races_forks;      /* the kernel doesn't hold them back */
	int proc;
	struct census census;
	struct footprint footprint;
	struct tmpfs tmpfs;
	struct reading reading;
	struct tmpfs_use files;
};

#define METER_EMPTY                                \
	{                                          \
		.cgroup = CGROUP_EMPTY, .proc = -1 \
	}

/* Chooses the means, and adds to `setup` what the kernel is to enforce on each process. */
int meter_open(struct meter *meter, const struct job *job, struct setup *setup,
	       struct error *error);
/* Once the sandbox is ready. */
int meter_attach(struct meter *meter, const struct sandbox *sandbox, struct error *error);
/* Whether there is anything to read while the command runs. */
bool meter_is_needed(const struct meter *meter);
/* Brings `reading` and `files` up to date. */
int meter_read(struct meter *meter, struct error *error);
/* The last reading. `ending` is NULL if the init was killed. */
void meter_finish(struct meter *meter, const struct ending *ending);
/* Lets go of the sandbox's file systems. */
void meter_detach(struct meter *meter);
/* After the last process is gone. */
void meter_cleanup(struct meter *meter);
