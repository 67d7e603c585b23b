/* Loads the seccomp programs that the supervisor built. A failure is -1, with errno. */
#pragma once

#include "base/buffer.h"

/* Fills an empty buffer with an array of struct sock_filter. */
int init_filter_read(int fd, struct buffer *filter);
/* Returns what seccomp(2) does for these flags. An empty program is refused. */
int init_filter_load(const struct buffer *filter, unsigned long flags);
