/*
 * Abstract Unix sockets (X11's, some D-Buses') belong to a network namespace, not to a file
 * system, so the host's network brings them along. Needs libc alone, and allocates nothing.
 */
#pragma once

#include <stdbool.h>

/* Whether this kernel can shut them out: Linux 6.12 or later, with Landlock enabled. */
bool landlock_can_scope_sockets(void);
/*
 * From now on this thread and its children reach only the abstract sockets that they make. Sets
 * no_new_privs. A failure is -1, with errno.
 */
int landlock_scope_sockets(void);
