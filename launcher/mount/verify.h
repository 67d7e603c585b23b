/* The last check before the command starts: what bwrap mounted is what was planned. */
#pragma once

#include "launcher/mount/plan.h"

/* `root` is the sandbox's root directory. */
int verify_mounts(const struct plan *plan, int root, struct error *error);
/* 1 if something is mounted on `path`, below the sandbox's `top`; 0 if not; -1 with errno. */
int verify_is_mounted(int top, const char *path);
