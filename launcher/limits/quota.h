/* What the command may still print. All of its outputs share one. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

struct quota {
	uint64_t left;
	bool exceeded;
};
