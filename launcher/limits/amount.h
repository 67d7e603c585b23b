/* Arithmetic on unsigned amounts. */
#pragma once

#include <stdint.h>

/* By how much `value` is more than `over`, or 0. */
static inline uint64_t amount_excess(uint64_t value, uint64_t over)
{
	return value > over ? value - over : 0;
}

static inline uint64_t amount_least(uint64_t one, uint64_t other)
{
	return one < other ? one : other;
}

static inline uint64_t amount_most(uint64_t one, uint64_t other)
{
	return one > other ? one : other;
}
