/* The last step before a command may start: what is mounted is what was planned. */
#pragma once

#include <stdio.h>

#include "launcher/mount/plan.h"

/* `root` is the sandbox's root directory. */
int verify_mounts(const struct plan *plan, int root, struct error *error);
/*
 * For mounts that could not be made private: fails with `code` if the host has mounted something
 * writable below a read-only tree. `table` is the sandbox's /proc/PID/mounts.
 */
int verify_read_only(const struct plan *plan, int root, FILE *table, enum error_code code,
		     struct error *error);
/* 1 if something is mounted on `path`, below the sandbox's `top`; 0 if not; -1 with errno. */
int verify_is_mounted(int top, const char *path);
/* The same, with the type and identity of what was found there. */
int verify_examine(int top, const char *path, struct statx *status);
