/*
 * Finds the trace of RLIMIT_FSIZE. Python, node, Java and Go ignore SIGXFSZ, so all that tells of
 * the limit is a file that grew to exactly that size.
 */
#pragma once

#include <stdint.h>
#include <time.h>

#include "base/buffer.h"

/* Looks through the first entries of each of those places in the sandbox at `root`. */
bool oversize_found(const struct strings *places, int root, uint64_t size, struct timespec since);
