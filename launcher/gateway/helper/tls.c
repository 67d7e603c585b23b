#include "launcher/gateway/helper/tls.h"

#include <openssl/err.h>
#include <openssl/x509v3.h>

#include "launcher/gateway/helper/trust.h"

static const unsigned char protocols[] = "\x08http/1.1";

DEFINE_AUTO(session, SSL *, SSL_free)

static SSL_CTX *make_context(const SSL_METHOD *method)
{
	SSL_CTX *context = SSL_CTX_new(method);

	if (!context || !SSL_CTX_set_min_proto_version(context, TLS1_2_VERSION)) {
		SSL_CTX_free(context);
		return NULL;
	}
	SSL_CTX_set_options(context, SSL_OP_NO_RENEGOTIATION);
	SSL_CTX_set_mode(context, SSL_MODE_ENABLE_PARTIAL_WRITE |
					  SSL_MODE_ACCEPT_MOVING_WRITE_BUFFER |
					  SSL_MODE_RELEASE_BUFFERS);
	SSL_CTX_set_read_ahead(context, 1);
	/* Several records a system call. Only what is filled takes memory. */
	SSL_CTX_set_default_read_buffer_len(context, 64 << 10);
	SSL_CTX_set_session_cache_mode(context, SSL_SESS_CACHE_OFF);
	return context;
}

static int choose_protocol(SSL *session, const unsigned char **chosen, unsigned char *length,
			   const unsigned char *offered, unsigned offered_length, void *context)
{
	(void)session;
	(void)context;
	return SSL_select_next_proto((unsigned char **)chosen, length, protocols,
				     sizeof(protocols) - 1, offered,
				     offered_length) == OPENSSL_NPN_NEGOTIATED
		       ? SSL_TLSEXT_ERR_OK
		       : SSL_TLSEXT_ERR_NOACK;
}

static SSL_CTX *make_accepting(void)
{
	SSL_CTX *context = make_context(TLS_server_method());

	if (!context)
		return NULL;
	SSL_CTX_set_alpn_select_cb(context, choose_protocol, NULL);
	SSL_CTX_set_num_tickets(context, 0);
	/* The fastest, for bytes that never leave the machine. */
	SSL_CTX_set_options(context, SSL_OP_NO_TICKET | SSL_OP_CIPHER_SERVER_PREFERENCE);
	SSL_CTX_set_ciphersuites(
		context,
		"TLS_AES_128_GCM_SHA256:TLS_AES_256_GCM_SHA384:TLS_CHACHA20_POLY1305_SHA256");
	return context;
}

SSL *tls_accept(struct tls *tls, int fd, const char *host)
{
	if (!tls->accepting)
		tls->accepting = make_accepting();

	X509 *certificate = authority_issue(&tls->authority, host);
	AUTO(session) SSL *session = tls->accepting ? SSL_new(tls->accepting) : NULL;

	if (!session || !certificate || !SSL_set_fd(session, fd) ||
	    !SSL_use_certificate(session, certificate) ||
	    !SSL_use_PrivateKey(session, tls->authority.server_key))
		return NULL;
	SSL_set_accept_state(session);
	return STEAL(session);
}

static SSL_CTX *make_connecting(const struct buffer *roots)
{
	SSL_CTX *context = make_context(TLS_client_method());

	if (!context)
		return NULL;
	SSL_CTX_set_verify(context, SSL_VERIFY_PEER, NULL);
	trust_fill_store(SSL_CTX_get_cert_store(context), roots);
	ERR_clear_error();
	return context;
}

static bool expect_name(SSL *session, const char *host)
{
	X509_VERIFY_PARAM *expected = SSL_get0_param(session);
	union address address;

	if (address_parse(host, 0, &address))
		return X509_VERIFY_PARAM_set1_ip_asc(expected, host);
	X509_VERIFY_PARAM_set_hostflags(expected, X509_CHECK_FLAG_NO_PARTIAL_WILDCARDS);
	return X509_VERIFY_PARAM_set1_host(expected, host, 0) &&
	       SSL_set_tlsext_host_name(session, host);
}

SSL *tls_connect(struct tls *tls, int fd, const char *host)
{
	if (!tls->connecting)
		tls->connecting = make_connecting(&tls->roots);

	AUTO(session) SSL *session = tls->connecting ? SSL_new(tls->connecting) : NULL;

	if (!session || !SSL_set_fd(session, fd) || !expect_name(session, host) ||
	    SSL_set_alpn_protos(session, protocols, sizeof(protocols) - 1) != 0)
		return NULL;
	SSL_set_connect_state(session);
	return STEAL(session);
}
