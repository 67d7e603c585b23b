/*
 * A child process that enters the sandbox's network namespace and makes sockets there for the
 * helper. A socket stays in the namespace where it was made, and a process that has entered the
 * sandbox's can't return, so the helper can't do this itself.
 */
#pragma once

#include "launcher/net/wire.h"

/* Those that the child can make only before it is confined. */
enum {
	INSIDE_ROUTES, /* for routes_set() */
	INSIDE_RAW_IPV4,
	INSIDE_RAW_IPV6, /* -1 where the kernel has none */
	INSIDE_SERVERS,  /* the same */
	INSIDE_SOCKETS,
};

/* The child's main function; it exits when `channel` closes. It first waits for inside_attach(). */
_Noreturn void inside_main(int channel);
int inside_attach(int channel, int network_namespace, int sockets[INSIDE_SOCKETS],
		  struct error *error);

/* A new non-blocking IP socket in the sandbox, or -1 with errno. */
int inside_socket(int channel, int family, int type);
