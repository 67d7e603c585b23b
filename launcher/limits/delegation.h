/* Finds a cgroup v2 below which pinwrap may make its own, without leaving a limit behind. */
#pragma once

/*
 * Returns a directory whose children have the memory controller, or -1 with the reason, a
 * constant, in `obstacle`. From a systemd login this moves pinwrap into a scope of its own.
 */
int delegation_open(const char **obstacle);
