/* How much a draft changes, in numbers. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* Paths that the draft changes. A directory counts only when nothing below it does. */
struct draft_summary {
	size_t added;
	size_t modified;
	size_t deleted;
	bool holds_commits; /* which are no changes, but are lost with the draft */
	bool is_unknown;    /* a signal left no time to find out */
};
