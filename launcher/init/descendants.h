/* Signals the processes of one command, and no others, from inside the sandbox. */
#pragma once

#include <sys/types.h>

/*
 * Signals all that descend from `top`, a child of the init, or from a process of its session. `top`
 * itself is spared, and may be gone.
 */
void descendants_signal(pid_t top, int number);
