/* The kernel's own file systems, as under /proc and /sys, whose files depend on who asks. */
#pragma once

/* 1 if `fd` is on one, 0 if not, or -1 with errno. O_PATH will do. */
int pseudo_fs_holds(int fd);
