/* The run's certificate authority. Its key is made here, and never leaves this process. */
#pragma once

#include <openssl/x509.h>

#include "launcher/gateway/helper/credentials.h"

struct issued {
	char *host;
	X509 *certificate;
};

struct authority {
	EVP_PKEY *key;
	X509 *certificate; /* good only for the credentials' hosts, by its name constraints */
	EVP_PKEY *server_key;
	VEC(struct issued) issued; /* the latest */
};

int authority_make(struct authority *authority, const struct credentials *credentials,
		   struct error *error);
/* A certificate for `server_key`, good until the next call; or NULL. */
X509 *authority_issue(struct authority *authority, const char *host);
