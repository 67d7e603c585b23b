#include "launcher/gateway/helper/authority.h"

#include <openssl/ec.h>
#include <openssl/rand.h>
#include <openssl/x509v3.h>
#include <string.h>

#include "base/text.h"

enum {
	MAX_ISSUED = 64,
	DAY = 24 * 60 * 60,
	LIFETIME_DAYS = 397, /* some clients refuse more */
};

DEFINE_AUTO(certificate, X509 *, X509_free)

static bool add_extension(X509 *certificate, X509 *issuer, int nid, const char *value)
{
	X509V3_CTX context;

	X509V3_set_ctx(&context, issuer, certificate, NULL, NULL, 0);

	X509_EXTENSION *extension = X509V3_EXT_conf_nid(NULL, &context, nid, value);
	bool is_added = extension && X509_add_ext(certificate, extension, -1);

	X509_EXTENSION_free(extension);
	return is_added;
}

/* The subject has no common name, which a client might hold against the constraints. */
static X509 *begin(EVP_PKEY *key, const char *unit, const X509 *issuer)
{
	AUTO(certificate) X509 *certificate = X509_new();
	X509_NAME *subject = certificate ? X509_get_subject_name(certificate) : NULL;
	uint64_t serial;

	if (!subject || RAND_bytes((unsigned char *)&serial, sizeof(serial)) != 1 ||
	    !X509_set_version(certificate, X509_VERSION_3) ||
	    !ASN1_INTEGER_set_uint64(X509_get_serialNumber(certificate), serial | 1) ||
	    !X509_gmtime_adj(X509_getm_notBefore(certificate), -DAY) ||
	    !X509_gmtime_adj(X509_getm_notAfter(certificate), (long)(LIFETIME_DAYS - 1) * DAY) ||
	    !X509_NAME_add_entry_by_txt(subject, "O", MBSTRING_ASC, (const unsigned char *)unit, -1,
					-1, 0) ||
	    !X509_set_issuer_name(certificate, issuer ? X509_get_subject_name(issuer) : subject) ||
	    !X509_set_pubkey(certificate, key) ||
	    !add_extension(certificate, certificate, NID_subject_key_identifier, "hash"))
		return NULL;
	return STEAL(certificate);
}

static bool is_address(const char *host)
{
	union address address;

	return address_parse(host, 0, &address);
}

/* A kind of name that is not mentioned is free, so each gets one that nothing has. */
static char *constraints_for(const struct credentials *credentials)
{
	struct buffer text = { 0 };

	buffer_printf(&text, "critical,permitted;DNS:invalid,permitted;IP:0.0.0.0/255.255.255.255");
	VEC_EACH (credential, &credentials->list) {
		VEC_EACH (grant, &credential->tls_hosts) {
			const char *host =
				grant->host + (text_starts_with(grant->host, "*.") ? 2 : 0);

			if (!is_address(host))
				buffer_printf(&text, ",permitted;DNS:%s", host);
			else
				buffer_printf(&text, ",permitted;IP:%s/%s", host,
					      strchr(host, ':')
						      ? "ffff:ffff:ffff:ffff:ffff:ffff:ffff:ffff"
						      : "255.255.255.255");
		}
	}
	return buffer_take(&text);
}

int authority_make(struct authority *authority, const struct credentials *credentials,
		   struct error *error)
{
	AUTO(string) char *constraints = constraints_for(credentials);

	authority->key = EVP_EC_gen("P-256");

	X509 *own = authority->certificate =
		authority->key ? begin(authority->key, "pinwrap, for one run", NULL) : NULL;

	if (own && add_extension(own, own, NID_basic_constraints, "critical,CA:TRUE,pathlen:0") &&
	    add_extension(own, own, NID_key_usage, "critical,keyCertSign") &&
	    add_extension(own, own, NID_name_constraints, constraints) &&
	    X509_sign(own, authority->key, EVP_sha256()))
		return 0;
	return error_set(error, ERROR_SANDBOX_UNAVAILABLE,
			 "OpenSSL can't make the gateway's certificate");
}

static X509 *make_leaf(const struct authority *authority, const char *host)
{
	X509 *issuer = authority->certificate;
	AUTO(certificate) X509 *leaf = begin(authority->server_key, "pinwrap gateway", issuer);
	AUTO(string) char *name = xasprintf("%s:%s", is_address(host) ? "IP" : "DNS", host);

	if (!leaf || !add_extension(leaf, issuer, NID_basic_constraints, "critical,CA:FALSE") ||
	    !add_extension(leaf, issuer, NID_key_usage, "critical,digitalSignature") ||
	    !add_extension(leaf, issuer, NID_ext_key_usage, "serverAuth") ||
	    !add_extension(leaf, issuer, NID_authority_key_identifier, "keyid") ||
	    !add_extension(leaf, issuer, NID_subject_alt_name, name) ||
	    !X509_sign(leaf, authority->key, EVP_sha256()))
		return NULL;
	return STEAL(leaf);
}

X509 *authority_issue(struct authority *authority, const char *host)
{
	VEC_EACH (issued, &authority->issued)
		if (strcmp(issued->host, host) == 0)
			return issued->certificate;
	if (!authority->server_key)
		authority->server_key = EVP_EC_gen("P-256");

	X509 *leaf = authority->server_key ? make_leaf(authority, host) : NULL;

	if (leaf && authority->issued.count == MAX_ISSUED) {
		VEC_EACH (issued, &authority->issued) {
			free(issued->host);
			X509_free(issued->certificate);
		}
		authority->issued.count = 0;
	}
	if (leaf)
		VEC_PUSH(&authority->issued, (struct issued){ xstrdup(host), leaf });
	return leaf;
}
