/*
 * Lists of roots. They are kept as PEM text, since decoding a system's takes OpenSSL longer than a
 * whole launch. Of any file only the certificates are taken, never a key beside them.
 */
#pragma once

#include <openssl/x509.h>

#include "launcher/gateway/helper/credentials.h"

/* Adds what OpenSSL's clients trust on the host. Refuses an SSL_CERT_FILE that can't be read. */
int trust_read_host(struct buffer *roots, struct error *error);
/* Fills the sandbox's files, and closes them. */
int trust_write_files(const struct credentials *credentials, const struct buffer *roots,
		      X509 *authority, struct error *error);
/* One that OpenSSL can't decode is left out. */
void trust_fill_store(X509_STORE *store, const struct buffer *roots);
