/* The listening sockets. Each leads to one destination, whatever a client says on it. */
#pragma once

#include "launcher/net/helper/helper.h"

/* Opens those of forwarded and published ports, and of each allowed host without a wildcard. */
int doors_open(struct helper *helper, struct error *error);

/* The address inside of a clean name that is allowed. Opens its doors the first time. */
int doors_address(struct helper *helper, const char *name, uint32_t *host_order,
		  struct error *error);
/* The name that has the address, or NULL. */
const char *doors_name(const struct helper *helper, uint32_t host_order);
