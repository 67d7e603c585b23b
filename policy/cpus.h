/* The value of [limits] cpus: how many processors, or which. */
#pragma once

#include <sched.h>
#include <stdint.h>

enum {
	CPUS_MAX = 8192 /* the most that Linux can be built for */
};

/* For the CPU_*_S macros and sched_setaffinity(), with sizeof(). */
struct cpu_mask {
	cpu_set_t sets[CPUS_MAX / CPU_SETSIZE];
};

struct cpus {
	uint64_t count; /* 0 for a set */
	struct cpu_mask mask;
};

/* "2" is a count; "0-3,8" and "2-2" are sets. -1 for any other text. */
int cpus_parse(const char *text, struct cpus *cpus);
/* A set as cpus_parse() takes it. The caller frees it. */
char *cpus_text(const struct cpu_mask *mask);
