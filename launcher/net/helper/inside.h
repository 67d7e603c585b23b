/*
 * A socket belongs for life to the network namespace that it was made in, and a process that has
 * entered the sandbox's can't come back. So a child goes in, and from then on only makes sockets.
 */
#pragma once

#include "launcher/net/rules.h"

/*
 * Is that child, until `channel` closes. It first waits for wire_attach(); for an allowlist, the
 * answer brings a syn_monitor_socket().
 */
_Noreturn void inside_main(int channel, const struct grants *grants, bool allowlist);

/* A new non-blocking IP socket in the sandbox, or -1 with errno. */
int inside_socket(int channel, int family, int type);
