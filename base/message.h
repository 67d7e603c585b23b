/*
 * Messages of a fixed size on a SOCK_SEQPACKET socket, with descriptors in numbered slots. An empty
 * slot is -1. A failure is -1, with errno.
 */
#pragma once

#include <stddef.h>
#include <sys/types.h>

enum {
	MESSAGE_MAX_SLOTS = 8
};

/*
 * Descriptors are refused, with ETOOMANYREFS, while more wait in this user's sockets than the
 * sender's limit on open files. With the second form, the peer's message_receive() then fails in
 * the same way, and does not go on waiting.
 */
int message_send(int socket, const void *bytes, size_t size, const int *fds, size_t slots);
int message_send_awaited(int socket, const void *bytes, size_t size, const int *fds, size_t slots);
/*
 * Returns 1, or 0 at the end of the stream. A message of another size, or with a descriptor beyond
 * `slots`, is EBADMSG. The caller owns `fds`, which are all empty unless the result is 1. `sender`
 * may be NULL, and is set only on a socket with SO_PASSCRED.
 */
int message_receive(int socket, void *bytes, size_t size, int *fds, size_t slots, pid_t *sender);
