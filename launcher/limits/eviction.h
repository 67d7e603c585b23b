/*
 * Holds a sandbox of many commands to the limits that they share, where no cgroup does. The command
 * that has grown most since all was within them is killed, and the others go on.
 */
#pragma once

#include "launcher/limits/usage-monitor.h"

/* What a child of the init holds, with all below it. */
struct share {
	pid_t top;
	uint64_t resident; /* bytes */
	uint64_t written;  /* bytes, to anything */
	uint64_t tasks;
	uint64_t activity;  /* ticks and page faults, since a short command may get no tick */
	bool has_run;       /* since the base */
	bool has_open_file; /* a temporary one, for writing; looked up only past a limit */
};

struct shares {
	struct share *items; /* by `top` */
	size_t count;
	size_t capacity;
};

/* The last time that a limit was passed. A command can end before it is killed for that. */
struct overrun {
	enum eviction_cause cause;
	uint64_t moment;
	pid_t culprit;        /* a `top`, or 0 if none was found */
	struct shares asleep; /* those that can't have been it */
};

/* A command that has ended. */
struct eviction_query {
	pid_t top;
	uint64_t started;
	uint64_t ended;
};

/* Empty when zeroed. */
struct eviction {
	struct overrun last;
	struct shares base; /* at the last reading within the limits */
	uint64_t base_files;
	uint64_t base_disk;
	uint64_t base_memory;
	/* Memory over the limit, so that files that a killed command left can be removed. */
	uint64_t allowance;
	bool was_unexplained; /* files grew past a limit last time, and no writer was found */
	uint64_t peak_memory;
};

/* Call after each reading. It lowers the monitor's figures to the limits again. */
void eviction_check(struct eviction *eviction, struct usage_monitor *monitor,
		    const struct init_client *init);
/* The limit that it has passed. Files with no known writer are put down to the first that asks. */
enum eviction_cause eviction_claim(struct eviction *eviction, struct eviction_query query);
/* The limit's key, or NULL for EVICTION_NONE. */
const char *eviction_limit_name(enum eviction_cause cause);
void eviction_cleanup(struct eviction *eviction);
