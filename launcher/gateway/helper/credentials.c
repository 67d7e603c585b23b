#include "launcher/gateway/helper/credentials.h"

#include <stdio.h>
#include <string.h>

#include "base/fd.h"

static void add_host(struct grants *hosts, const char *text)
{
	char *host;
	struct grant grant = { GRANT_ALLOW, -1, .port = (uint16_t)strtoul(text, &host, 10) };

	snprintf(grant.host, sizeof(grant.host), "%s", host + 1);
	VEC_PUSH(hosts, grant);
}

static void add_to_credential(struct credential *credential, enum setup_tag tag, const char *text)
{
	if (tag == SETUP_PLACEHOLDER)
		credential->placeholder = text;
	else if (tag == SETUP_VALUE)
		credential->value = text;
	else if (tag == SETUP_HEADER)
		credential->header = text;
	else if (tag == SETUP_TLS_HOST || tag == SETUP_PLAIN_HOST)
		add_host(tag == SETUP_TLS_HOST ? &credential->tls_hosts : &credential->plain_hosts,
			 text);
	else
		strings_add(tag == SETUP_PATH ? &credential->paths : &credential->exceptions, text);
}

int credentials_read(int setup, struct credentials *credentials, struct error *error)
{
	const struct buffer *all = &credentials->text;

	if (fd_read_all(setup, SIZE_MAX, &credentials->text) < 0 || !all->data ||
	    all->data[0] != SETUP_VERSION || strcmp(all->data + 1, PINWRAP_VERSION) != 0) {
		error_set(error, ERROR_SANDBOX_UNAVAILABLE,
			  "pinwrap-gateway is of another version");
		return error_hint(error, "install pinwrap whole, with \"meson install\"");
	}
	for (const char *record = all->data; record < all->data + all->length;
	     record += strlen(record) + 1) {
		enum setup_tag tag = (enum setup_tag)record[0];
		const char *text = record + 1;

		if (tag == SETUP_CHANNEL)
			credentials->channel = (int)strtol(text, NULL, 10);
		else if (tag == SETUP_TRUST_FILE)
			VEC_PUSH(&credentials->trust_files, (int)strtol(text, NULL, 10));
		else if (tag == SETUP_OTHER_ROOTS)
			strings_add(&credentials->other_roots, text);
		else if (tag == SETUP_NAME)
			VEC_PUSH(&credentials->list, (struct credential){ .name = text });
		else if (credentials->list.count > 0)
			add_to_credential(&credentials->list.items[credentials->list.count - 1],
					  tag, text);
	}
	return 0;
}

bool credentials_want_plain(const struct credentials *credentials, const char *host, uint16_t port)
{
	VEC_EACH (credential, &credentials->list)
		if (rules_permit(&credential->tls_hosts, host, port) != PERMIT_NONE)
			return false;
	return true;
}

bool credential_is_for(const struct credential *credential, const struct origin_server *server)
{
	return rules_permit(server->is_plain ? &credential->plain_hosts : &credential->tls_hosts,
			    server->host, server->port) != PERMIT_NONE;
}
