/*
 * Where a sandbox's owner listens: an abstract socket, named after the user, the home and the
 * sandbox. The kernel gives a name to one process, and frees it however that ends.
 */
#pragma once

#include <sys/socket.h>
#include <sys/un.h>

#include "base/buffer.h"
#include "base/error.h"

struct control_address {
	union {
		struct sockaddr any;
		struct sockaddr_un local;
	};
	socklen_t length;
};

int control_address_of(const char *name, struct control_address *address, struct error *error);
/* Adds the names at which something listens, sorted. It need not be an owner. */
int control_address_list(struct strings *names, struct error *error);
