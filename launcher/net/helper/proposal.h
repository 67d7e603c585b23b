/* Adds grants: all of them, or none. */
#pragma once

#include "launcher/net/helper/dns.h"

/* The pointers are borrowed. */
struct proposal {
	struct grants *grants;
	struct listeners *listeners;
	struct dns *dns;
	struct deny_log *deny_log;
	struct grants staged; /* it owns their listeners */
};

/*
 * Opens what the staged grants need, answers the launcher, and waits for its verdict. Returns -1
 * only if the launcher is gone.
 */
int proposal_settle(struct proposal *proposal, int control, bool allowlist);
