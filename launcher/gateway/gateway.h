/*
 * The launcher's side of pinwrap-gateway, which alone holds the values of credentials. There is
 * none, and these do nothing, unless some credential has a value.
 */
#pragma once

#include <sys/types.h>

#include "launcher/gateway/setup.h"
#include "launcher/mount/sources.h"
#include "launcher/net/network.h"

/* Not open when zeroed. */
struct gateway {
	bool is_open;
	pid_t pid; /* 0 unless it was started */
	int control;
	int trust_files[TRUST_FILE_COUNT];
	struct network_gateway network;
	struct strings variables; /* NAME=VALUE, for the sandbox */
};

/*
 * Takes the values out of pinwrap's environment and the policy's. With `starts` it starts the
 * gateway, which gets ready while the launch goes on.
 */
int gateway_open(struct gateway *gateway, struct policy *policy, bool starts, struct error *error);
/* Hides each credential's file, and adds the files and variables that make clients trust the run.
 */
int gateway_pin(const struct gateway *gateway, const struct policy *policy, struct sources *sources,
		struct error *error);
/* Returns once those files are written, and the gateway is confined. */
int gateway_await(const struct gateway *gateway, struct error *error);
/* For network_prepare(). */
const struct network_gateway *gateway_for_network(const struct gateway *gateway);
/* Ends it. */
void gateway_cleanup(struct gateway *gateway);
