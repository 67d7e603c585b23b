/* Goes on in the background, while the caller waits only until the work has started or failed. */
#pragma once

#include <stdbool.h>

#include "base/error.h"

struct daemon {
	int channel;        /* to the process that the caller waits for; -1 once that was told */
	VEC(int) inherited; /* the caller's descriptors beyond the streams */
};

#define DAEMON_NONE ((struct daemon){ .channel = -1 })

/*
 * Returns only in the child, which has a session of its own. The parent passes signals on, and
 * exits with 0 at daemon_announce(), or else as the child does.
 */
int daemon_fork(struct daemon *daemon, struct error *error);
/* Keeps a descriptor that was inherited from being closed. */
void daemon_disown(struct daemon *daemon, int fd);
/*
 * Lets go of all that the caller might wait on: a stream stays only if it is a regular file. Then
 * lets the parent exit. Returns false if that was killed, so that nobody knows of this process.
 */
bool daemon_announce(struct daemon *daemon);
void daemon_cleanup(struct daemon *daemon);
