/* Time in nanoseconds. Moments are by the monotonic clock, which the sandbox shares. */
#pragma once

#include <stdint.h>
#include <time.h>

#define MICROSECOND UINT64_C(1000)
#define MILLISECOND (1000 * MICROSECOND)
#define SECOND (1000 * MILLISECOND)
#define NEVER UINT64_MAX

static inline uint64_t clock_nanoseconds(struct timespec time)
{
	return (uint64_t)time.tv_sec * SECOND + (uint64_t)time.tv_nsec;
}

static inline struct timespec clock_timespec(uint64_t nanoseconds)
{
	return (struct timespec){ (time_t)(nanoseconds / SECOND), (long)(nanoseconds % SECOND) };
}

static inline uint64_t clock_now(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return clock_nanoseconds(now);
}

static inline uint64_t clock_after(uint64_t moment, uint64_t span)
{
	return span > NEVER - moment ? NEVER : moment + span;
}

static inline uint64_t clock_earlier(uint64_t one, uint64_t other)
{
	return one < other ? one : other;
}
