/* Matches names and ports against the allowlist. No function here does I/O. */
#pragma once

#include "launcher/net/address.h"
#include "launcher/net/wire.h"

struct grants {
	struct grant *items;
	size_t count;
	size_t capacity;
};

enum permit {
	PERMIT_NONE,
	PERMIT_PUBLIC,
	PERMIT_PRIVATE,
};

/* Puts `text` in lower case and without a final dot. False if it is not a host's name. */
bool rules_clean_name(const char *text, char name[NAME_SIZE]);
/* Whether `grant` allows some port of `host`, a clean name or an address. */
bool rules_match(const struct grant *grant, const char *host);
/* The most that any rule allows. Port 0 stands for any. */
enum permit rules_permit(const struct grants *grants, const char *host, uint16_t port);

/* The rule that forwards that port of the sandbox's localhost, or NULL. */
const struct grant *rules_forward(const struct grants *grants, uint16_t port);
/* Whether that port of the sandbox's localhost is forwarded, allowed or published. */
bool rules_use_localhost(const struct grants *grants, uint16_t port);

/* Whether `host` is an address or "localhost", which clients dial without asking DNS. */
bool rules_fixed_address(const char *host, uint16_t port, union address *address);
/* Whether `no_proxy`, the text of that variable, exempts the destination from the proxy. */
bool rules_skip_proxy(const char *no_proxy, const char *host, uint16_t port);
