/*
 * RLIMIT_NPROC doesn't bind root, so without a cgroup nothing but the readings stops its fork bomb,
 * and they do only if they get the processor before it.
 */
#pragma once

#include <stdbool.h>
#include <sys/types.h>

/* Whether this is the machine's root, rather than a user namespace's. */
bool sched_boost_is_needed(void);
/* Puts a process, or with 0 this one, before all ordinary ones. -1 with errno. */
int sched_boost_grant(pid_t pid);
