/* What the launcher has told the gateway. It lasts as long as the process. */
#pragma once

#include "base/buffer.h"
#include "launcher/gateway/setup.h"
#include "launcher/net/rules.h"

struct credential {
	const char *name;
	const char *placeholder;
	const char *value;
	const char *header;
	struct grants tls_hosts;
	struct grants plain_hosts;
	struct strings paths;
	struct strings exceptions;
};

struct credentials {
	struct buffer text; /* owns the strings */
	int channel;
	VEC(int) trust_files;
	struct strings other_roots;
	VEC(struct credential) list;
};

/* Where a connection leads. */
struct origin_server {
	char host[NAME_SIZE];
	uint16_t port;
	bool is_plain;
};

int credentials_read(int setup, struct credentials *credentials, struct error *error);
/* Only if each credential for the host was written with http://. */
bool credentials_want_plain(const struct credentials *credentials, const char *host, uint16_t port);
bool credential_is_for(const struct credential *credential, const struct origin_server *server);
