/* The clock by which the supervisor and the init both tell time, in nanoseconds. */
#pragma once

#include <stdint.h>
#include <time.h>

#define MICROSECOND UINT64_C(1000)
#define MILLISECOND (1000 * MICROSECOND)
#define SECOND (1000 * MILLISECOND)
#define NEVER UINT64_MAX

static inline uint64_t clock_now(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return (uint64_t)now.tv_sec * SECOND + (uint64_t)now.tv_nsec;
}

static inline uint64_t clock_after(uint64_t moment, uint64_t span)
{
	return span > NEVER - moment ? NEVER : moment + span;
}

static inline uint64_t clock_earlier(uint64_t one, uint64_t other)
{
	return one < other ? one : other;
}
