/*
 * Who is at the other end of a control socket. Every sandbox has the user's ID, so a peer must also
 * be in the same user, mount and PID namespaces. As a process number can pass to another process,
 * the peer must then echo a random number while the process that was checked still lives.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

struct peer {
	pid_t pid;
	int process; /* its directory in /proc, or -1 */
	uint64_t challenge;
};

#define PEER_NONE ((struct peer){ .process = -1 })

/* Tells whether the peer of a connected socket may be spoken to, and makes a challenge for it. */
bool peer_check(struct peer *peer, int socket);
/* Whether a message with that sender and that echo is from the process that was checked. */
bool peer_is_proven(const struct peer *peer, pid_t sender, uint64_t echo);
/* Whether a signal has stopped it. */
bool peer_is_suspended(const struct peer *peer);
void peer_cleanup(struct peer *peer);
