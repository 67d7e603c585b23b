/*
 * The launcher's side of the network helper, pinwrap-net. Call network_prepare() before bwrap
 * starts, so that the two start side by side. Where it gives NULL, there is nothing to attach, and
 * network_list() and network_finish() do nothing.
 */
#pragma once

#include "launcher/net/check.h"
#include "launcher/net/log.h"
#include "launcher/net/rules.h"

struct network;

/* Binds the published ports and lets go of them again. */
int network_try_ports(const struct network_policy *policy, struct error *error);

/* Where the helper hands over its connections to some hosts. */
struct network_gateway {
	int channel;
	struct grants hosts;
};

/*
 * For a checked policy: binds the published ports and starts the helper, if one is needed. It
 * borrows `gateway`, which may be NULL.
 */
int network_prepare(const struct network_policy *policy, const char *sandbox_name,
		    const struct network_gateway *gateway, struct network **result,
		    struct error *error);

/* The sandbox, as open files of /proc/PID/ns. Borrowed. */
struct network_target {
	int network_namespace;
	int mount_namespace; /* -1 if the sandbox has no DENY_STATUS_FILE */
};

/* Has the helper join the sandbox. network_propose() comes next. */
int network_attach(struct network *network, struct network_target target, uint64_t deadline,
		   struct error *error);

/*
 * The steps that widen the network. `wanted` is checked, and its lists start with the rules of
 * `granted`. A helper that was just prepared is staged already. After a proposal, which the sandbox
 * does not notice, comes a commit or an abort. A failure leaves all as it was, unless the helper
 * stops answering: then it is ended.
 */
int network_stage(struct network *network, const struct network_policy *granted,
		  const struct network_policy *wanted, struct error *error);
int network_propose(struct network *network, const struct network_policy *wanted, uint64_t deadline,
		    struct error *error);
int network_commit(struct network *network, const struct network_policy *wanted, uint64_t deadline,
		   struct error *error);
void network_abort(struct network *network, uint64_t deadline);

/* Adds what did not get through from `since` on. It waits a second at most. */
void network_list(struct network *network, uint64_t since, struct network_log *log);
/*
 * After the sandbox has ended: lets what it sent last get out, and ends the helper. The log leaves
 * out the ports of localhost, as no rule refused those.
 */
void network_finish(struct network *network, struct network_log *log);

/* Kills a helper that still runs. */
void network_free(struct network *network);
DEFINE_AUTO(network, struct network *, network_free)
