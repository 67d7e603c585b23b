/* A marker file that exists from the start of a run until its baselines are recorded. */
#pragma once

#include <time.h>

#include "launcher/draft/store.h"

int running_mark(const struct draft *draft, struct timespec start, pid_t init, struct error *error);
/* Whether there is a mark. `start` is zero if there is none, or if it can't be read. */
bool running_find(const struct draft *draft, struct timespec *start);
/* Whether the marked sandbox still runs. With `may_wait`, it gets a second to exit. */
bool running_is_alive(const struct draft *draft, bool may_wait);
int running_clear(const struct draft *draft, struct error *error);
