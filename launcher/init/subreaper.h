/*
 * A fork of the init that leads one command of `exec`. Orphans become its children, so all that the
 * command starts stays below it, to be counted and ended. It lasts as long as any of them.
 */
#pragma once

#include "launcher/init/leader.h"

/* From the init, with an `enum eviction_cause` as its value: all below is about to be killed. */
#define SUBREAPER_EVICTED SIGRTMIN

/* Serves the client at `control`, and exits with 0 once it has no process left. */
_Noreturn void subreaper_main(int control, const struct command_filter *filter);
