#include "policy/endpoint.h"

#include <arpa/inet.h>
#include <string.h>

#include "base/text.h"
#include "policy/units.h"

enum {
	MAX_NAME = 253,
	MAX_LABEL = 63,
};

static const struct {
	const char *prefix;
	uint16_t port;
} schemes[] = {
	{ "https://", 443 }, { "http://", 80 }, { "wss://", 443 },
	{ "ws://", 80 },     { "ssh://", 22 },  { "git://", 9418 },
};

static bool parse_port(const char *text, uint16_t *port)
{
	uint64_t number = 0;

	if (units_parse_count(text, &number) < 0 || number == 0 || number > UINT16_MAX)
		return false;
	*port = (uint16_t)number;
	return true;
}

static bool is_host_name(const char *name)
{
	if (strlen(name) > MAX_NAME)
		return false;
	for (const char *label = text_starts_with(name, "*.") ? name + 2 : name;;) {
		size_t length = strspn(label, "abcdefghijklmnopqrstuvwxyz0123456789-_");
		struct in_addr ignored;

		if (length == 0 || length > MAX_LABEL)
			return false;
		/* A resolver would read 127.1 or 0x7f000001 as an address. */
		if (label[length] != '.')
			return !label[length] && strspn(label, "0123456789") < length &&
			       !inet_aton(name, &ignored);
		label += length + 1;
	}
}

/* The one spelling of an address or a name, or NULL. */
static char *canonical_host(const char *host)
{
	int family = strchr(host, ':') ? AF_INET6 : AF_INET;
	struct in6_addr address;
	char text[INET6_ADDRSTRLEN];

	if (inet_pton(family, host, &address) == 1)
		return xstrdup(inet_ntop(family, &address, text, sizeof(text)));

	AUTO(string) char *name = xstrndup(host, strlen(host) - text_ends_with(host, "."));

	return is_host_name(name) ? STEAL(name) : NULL;
}

/* Cuts a URL down to its host and port, in place. */
static char *url_authority(char *url, uint16_t *port)
{
	char *authority = strstr(url, "://") + strlen("://");

	for (size_t i = 0; i < ARRAY_SIZE(schemes); i++)
		if (text_starts_with(url, schemes[i].prefix))
			*port = schemes[i].port;
	authority[strcspn(authority, "/?#\\")] = '\0';

	char *user_end = strrchr(authority, '@');

	return user_end ? user_end + 1 : authority;
}

/* Takes the port and the brackets off, in place. Returns the host, or NULL. */
static char *split_port(char *authority, uint16_t *port)
{
	char *colon = strrchr(authority, ':');

	if (authority[0] == '[') {
		char *closing = strchr(authority, ']');

		if (!closing || !colon || (closing[1] && closing + 1 != colon))
			return NULL;
		*closing = '\0';
		return !closing[1] || parse_port(colon + 1, port) ? authority + 1 : NULL;
	}
	if (!colon || colon != strchr(authority, ':'))
		return authority;
	*colon = '\0';
	return parse_port(colon + 1, port) ? authority : NULL;
}

int endpoint_parse_host(const char *text, struct host_rule *rule, struct error *error)
{
	AUTO(string) char *lower = text_lower(text);
	bool is_url = strstr(text, "://") != NULL;

	rule->port = 0;

	const char *host =
		split_port(is_url ? url_authority(lower, &rule->port) : lower, &rule->port);

	rule->host = host && (rule->port || !is_url) ? canonical_host(host) : NULL;
	if (rule->host)
		return 0;
	error_set(error, ERROR_POLICY_VALUE, "this is no host to allow: %s", text);
	if (strcmp(text, "*") == 0)
		return error_hint(error, "\"mode = host\" (--net host) opens the whole network");
	return error_hint(
		error,
		"write example.org, *.example.org, example.org:8443 or an https:// URL, in ASCII");
}

int endpoint_add_host(struct network_policy *network, const char *text, struct host_rule rule,
		      struct error *error)
{
	if (endpoint_parse_host(text, &rule, error) < 0)
		return -1;
	if (rule.port == 0) {
		VEC_PUSH(&network->allow,
			 (struct host_rule){ xstrdup(rule.host), 443, rule.private, rule.from });
		rule.port = 80;
	}
	VEC_PUSH(&network->allow, rule);
	return 0;
}

int endpoint_parse_ports(const char *text, struct port_rule *rule, struct error *error)
{
	AUTO(string) char *listen = xstrndup(text, strcspn(text, ":"));
	const char *colon = strchr(text, ':');

	if (parse_port(listen, &rule->listen) &&
	    parse_port(colon ? colon + 1 : text, &rule->connect))
		return 0;
	error_set(error, ERROR_POLICY_VALUE, "this is no port: %s", text);
	return error_hint(error, "write PORT or LISTEN:CONNECT, each from 1 to 65535");
}

char *endpoint_host_text(const char *host, uint16_t port)
{
	return xasprintf(strchr(host, ':') ? "[%s]:%u" : "%s:%u", host, port);
}

char *endpoint_ports_text(const struct port_rule *rule)
{
	if (rule->listen == rule->connect)
		return xasprintf("%u", rule->listen);
	return xasprintf("%u:%u", rule->listen, rule->connect);
}
