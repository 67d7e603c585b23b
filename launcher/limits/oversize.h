/*
 * Finds the trace of RLIMIT_FSIZE. Python, node, Java and Go ignore SIGXFSZ, so all that tells of
 * the limit is a file that grew to exactly that size.
 */
#pragma once

#include <time.h>

#include "policy/policy.h"

/* Looks through the first entries of each place that the sandbox at `root` could write. */
bool oversize_found(const struct policy *policy, const struct strings *in_memory, int root,
		    struct timespec since);
