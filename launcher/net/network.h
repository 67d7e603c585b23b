/*
 * The launcher's side of the network helper, pinwrap-net. Call network_prepare() before bwrap
 * starts, so that the two start side by side. Where it gives NULL, the later calls do nothing.
 */
#pragma once

#include "launcher/net/log.h"
#include "policy/policy.h"

struct network;

/* Finds rules that can't be enforced together. Touches nothing. */
int network_check(const struct network_policy *policy, struct error *error);
/* The text of the sandbox's /etc/resolv.conf, or NULL if the helper answers no names. */
const char *network_resolv_conf(const struct network_policy *policy);

/* Binds the published ports and lets go of them again. */
int network_try_ports(const struct network_policy *policy, struct error *error);
/* For a checked policy: binds the published ports and starts the helper, if one is needed. */
int network_prepare(const struct network_policy *policy, struct network **result,
		    struct error *error);
/* Returns when the helper listens in the sandbox. Borrows an open /proc/PID/ns/net. */
int network_attach(struct network *network, int network_namespace, uint64_t deadline,
		   struct error *error);
/* After the sandbox has ended: lets what it sent last get out, and ends the helper. */
void network_finish(struct network *network, struct network_log *log);

/* Kills a helper that still runs. */
void network_free(struct network *network);
DEFINE_AUTO(network, struct network *, network_free)
