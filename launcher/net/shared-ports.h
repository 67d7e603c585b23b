/*
 * The helper listens on port 80 at the address of each allowed host, and the kernel lets a server
 * have that port on 0.0.0.0 only if both ask for SO_REUSEPORT. So pinwrap asks for the server, as
 * it binds. The more exact address still gets each connection.
 */
#pragma once

#include <sys/types.h>

#include "launcher/seccomp/notifier.h"
#include "policy/policy.h"

struct shared_port {
	uint16_t port;
	ino_t socket; /* the latest that got it */
};

/* Empty when zeroed. */
struct shared_ports {
	VEC(struct shared_port) list;
};

/* Looks at a suspended call. Where this does nothing, a bind fails as the port is in use. */
void shared_ports_admit(struct shared_ports *shared, const struct network_policy *policy,
			const struct notification *call);
void shared_ports_cleanup(struct shared_ports *shared);
