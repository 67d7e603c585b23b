/* The host's HTTP proxy: its setting, and the text of the CONNECT exchange. */
#pragma once

#include "launcher/net/wire.h"

struct proxy {
	char *host;       /* NULL if there is none */
	bool is_unusable; /* there is one, but of another form: nothing may go around it */
	uint16_t port;
	char *authorization; /* a whole header line, or "" */
	const char *exemptions;
};

/* A reply as far as it came. Zeroed at first. */
struct proxy_reply {
	char status_line[64]; /* its start */
	size_t length;
	bool past_status;
	bool at_line_start;
	bool complete;
};

enum {
	PROXY_MAX_REPLY = 64 * 1024
};

/* Reads https_proxy and no_proxy. */
void proxy_configure(struct proxy *proxy);
bool proxy_serves(const struct proxy *proxy, const char *host, uint16_t port);
/* The caller frees it. */
char *proxy_request(const struct proxy *proxy, const char *host, uint16_t port);
/* Returns how many of the bytes belong to the reply: the server's first ones may follow it. */
size_t proxy_read(struct proxy_reply *reply, const char *bytes, size_t length);
bool proxy_agreed(const struct proxy_reply *reply);
