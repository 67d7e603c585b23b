/* Units, and arithmetic on unsigned amounts. */
#pragma once

#include <stdint.h>

enum {
	KIB = 1024,
	STAT_BLOCK = 512, /* the unit of st_blocks */
	/* Added for each file, or empty ones would be free. It is what tmpfs reckons for an inode.
	 */
	BYTES_PER_FILE = KIB,
};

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
