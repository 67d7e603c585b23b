/* Measures a sandbox or one command in it, by a cgroup where one can be had and else by sampling.
 */
#pragma once

#include "launcher/init/client.h"
#include "launcher/limits/cgroup.h"
#include "launcher/limits/disk.h"
#include "launcher/limits/memory-sample.h"
#include "launcher/limits/tmpfs.h"
#include "launcher/mount/plan.h"

enum usage_scope {
	USAGE_RUN,     /* a sandbox, as its one command */
	USAGE_SHARED,  /* a sandbox of `start`: its cgroup holds only one for each command */
	USAGE_COMMAND, /* one command of `exec`, without the sandbox's files */
};

struct usage_monitor {
	const struct limits_policy *limits;
	enum usage_scope scope;
	struct strings writable; /* inside: the top of each tree that a command can write */
	struct cgroup cgroup;
	bool is_needed;        /* there is something to read while commands run */
	bool counts_processes; /* by sampling */
	bool weighs_memory;    /* by sampling */
	bool races_forks;      /* the kernel doesn't hold them back */
	int root;              /* borrowed */
	int proc;
	struct proc_sample proc_sample;
	struct memory_sample memory_sample;
	struct spike spike;
	struct tmpfs tmpfs;
	struct disk disk;
	struct disk overlays; /* those that would be in a tmpfs on a later kernel, and count as if
				 they were */
	struct reading reading;
	struct tmpfs_use files;
};

#define USAGE_MONITOR_EMPTY                                                        \
	{                                                                          \
		.cgroup = CGROUP_EMPTY, .root = -1, .proc = -1, .disk = DISK_NONE, \
		.overlays = DISK_NONE                                              \
	}

/* Chooses the means for a sandbox. One that is `reported` is measured even if no limit needs it. */
int usage_monitor_open(struct usage_monitor *monitor, const struct limits_policy *limits,
		       enum usage_scope scope, bool reported, struct error *error);
struct process_limits usage_monitor_process_limits(const struct usage_monitor *monitor);
/* Whether a command with that limit on memory, and no cgroup, must do without huge pages. */
bool usage_monitor_needs_small_pages(uint64_t memory);
/* Whether readings hold its files to a limit. */
bool usage_monitor_limits_files(const struct usage_monitor *monitor);
/* The most that `reading.tasks` may be. */
uint64_t usage_monitor_most_tasks(const struct usage_monitor *monitor);
/* Once the sandbox is ready. `layers` are what [limits] disk counts. */
int usage_monitor_attach(struct usage_monitor *monitor, const struct plan *plan,
			 const struct disk_layers *layers, const struct init_client *init,
			 struct error *error);

/* One command of `exec`, whose subreaper has yet to start it. All is borrowed. */
struct usage_command {
	const struct limits_policy *limits;
	bool is_wanted; /* whatever its own limits: for a report, or for the sandbox's cgroup */
	const struct init_client *subreaper;
	pid_t subreaper_inside;
	int cgroup; /* the sandbox's, or -1 */
};

/* For one command, in place of usage_monitor_open() and usage_monitor_attach(). */
int usage_monitor_follow(struct usage_monitor *monitor, const struct usage_command *command,
			 struct error *error);

/* Brings `reading`, `files` and `disk` up to date. */
int usage_monitor_read(struct usage_monitor *monitor, struct error *error);
/* As disk_want(), for all that is scanned. */
bool usage_monitor_want_scans(struct usage_monitor *monitor, uint64_t moment);
/* The last reading. `ending` is NULL if the init was killed. */
int usage_monitor_finish(struct usage_monitor *monitor, const struct ending *ending,
			 struct error *error);
/* Lets go of the sandbox's file systems. */
void usage_monitor_detach(struct usage_monitor *monitor);
/* After the last process is gone. */
void usage_monitor_cleanup(struct usage_monitor *monitor);
