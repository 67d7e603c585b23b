/* The two TLS sessions of a connection: toward the sandbox's client, and toward the real server. */
#pragma once

#include <openssl/ssl.h>

#include "launcher/gateway/helper/authority.h"

struct tls {
	struct authority authority;
	struct buffer roots; /* the host's */
	/* Made for the first connection, so that a launch does not pay for them. */
	SSL_CTX *accepting;
	SSL_CTX *connecting;
};

/* Both give NULL after a failure. Only HTTP/1.1 is agreed on. */
SSL *tls_accept(struct tls *tls, int fd, const char *host);
/* Its handshake succeeds only if the host's roots vouch for the server as `host`. */
SSL *tls_connect(struct tls *tls, int fd, const char *host);
