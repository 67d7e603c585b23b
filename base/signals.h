/*
 * Fatal signals: those that others send to end a process. While pinwrap has something to tidy up it
 * keeps them blocked, and its waits look out for them.
 */
#pragma once

#include <signal.h>
#include <stdbool.h>
#include <stdint.h>

void signals_fill_fatal(sigset_t *signals);
bool signals_is_fatal(int number);
bool signals_is_ignored(int number);
/* A fatal signal that is pending and not ignored, or 0. It stays pending. */
int signals_pending_fatal(void);

/*
 * These return 0, or -1 with ETIMEDOUT at the deadline, or with EINTR once a fatal signal is
 * pending. The first waits until `fd` is readable, and the second for an flock().
 */
int signals_wait_readable(int fd, uint64_t deadline);
int signals_wait_lock(int fd, int operation, uint64_t deadline);
