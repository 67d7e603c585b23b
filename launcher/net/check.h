/* What a network policy comes to. No function here does I/O. */
#pragma once

#include "base/buffer.h"
#include "policy/policy.h"

/* Finds rules that can't be enforced together. */
int network_check(const struct network_policy *policy, struct error *error);
bool network_needs_helper(const struct network_policy *policy);
/* The text of the sandbox's /etc/resolv.conf, or NULL if the helper answers no names. */
const char *network_resolv_conf(const struct network_policy *policy);
/* The text of DENY_STATUS_FILE until a helper writes it, or NULL if there is no such file. */
char *network_status_text(const struct network_policy *policy, const char *sandbox_name);
