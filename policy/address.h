/* The entries of [network]. */
#pragma once

#include "policy/policy.h"

/* HOST, HOST:PORT or a URL. The port is 0 unless named or implied. The caller frees the host. */
int address_parse_host(const char *text, struct host_rule *rule, struct error *error);
/* PORT or LISTEN:CONNECT. */
int address_parse_ports(const char *text, struct port_rule *rule, struct error *error);

/* What parses back to the rule. The caller frees it. */
char *address_host_text(const struct host_rule *rule);
char *address_ports_text(const struct port_rule *rule);
