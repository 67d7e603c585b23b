/* Copies a file between git directories, either of which a sandbox may be writing. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/*
 * Copies the regular file `name` with its time, unless what `to` has is as new. Returns 1 if it
 * was missing there. Takes its size from `budget`, and fails with EFBIG if that is too small; with
 * EINTR once a fatal signal is pending.
 */
int git_copy_file(int from, int to, const char *name, uint64_t *budget);

/* For the copies that are made while the guard has to wait. */
#define GIT_COPY_BUDGET ((uint64_t)64 << 20)
