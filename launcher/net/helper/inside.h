/*
 * A child process that enters the sandbox's network namespace and makes sockets there for the
 * helper. A socket stays in the namespace where it was made, and a process that has entered the
 * sandbox's can't return, so the helper can't do this itself.
 */
#pragma once

#include "launcher/net/rules.h"

/*
 * The child's main function; it exits when `channel` closes. It first waits for wire_attach(). For
 * an allowlist, its reply carries a syn_monitor_socket().
 */
_Noreturn void inside_main(int channel, const struct grants *grants, bool allowlist);

/* A new non-blocking IP socket in the sandbox, or -1 with errno. */
int inside_socket(int channel, int family, int type);
