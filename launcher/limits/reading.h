/* What a sandbox has used so far. Each way to measure can only miss some, so figures only rise. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

struct reading {
	uint64_t cpu_ns;
	uint64_t memory; /* the most bytes at one time */
	uint64_t tasks;  /* the most threads at one time */
	uint64_t files;  /* the most bytes in temporary places */
	uint64_t disk;   /* the most bytes that layers on disk had grown by */
	bool out_of_memory;
	bool out_of_tasks;
};

static inline void reading_raise(uint64_t *figure, uint64_t value)
{
	if (value > *figure)
		*figure = value;
}
