/* The entries of [network]. */
#pragma once

#include "policy/policy.h"

/* HOST, HOST:PORT or a URL. The port is 0 unless named or implied. The caller frees the host. */
int endpoint_parse_host(const char *text, struct host_rule *rule, struct error *error);
/* Adds `rule` with that host, for its port, or else for 443 and 80. */
int endpoint_add_host(struct network_policy *network, const char *text, struct host_rule rule,
		      struct error *error);
/* PORT or LISTEN:CONNECT. */
int endpoint_parse_ports(const char *text, struct port_rule *rule, struct error *error);

/* What parses back to the rule. The caller frees it. */
char *endpoint_host_text(const char *host, uint16_t port);
char *endpoint_ports_text(const struct port_rule *rule);
