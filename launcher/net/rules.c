#include "launcher/net/rules.h"

#include <ctype.h>
#include <string.h>

#include "base/buffer.h"
#include "base/text.h"
#include "policy/units.h"

enum {
	MAX_NAME_LENGTH = 253
};

bool rules_clean_name(const char *text, char name[NAME_SIZE])
{
	size_t length = strlen(text);
	union address address;

	if (length > 0 && text[length - 1] == '.')
		length--;
	if (length == 0 || length > MAX_NAME_LENGTH || text[0] == '-')
		return false;
	/* The name goes into a proxy request, so it may hold no space or line break. */
	for (size_t i = 0; i < length; i++) {
		unsigned char byte = (unsigned char)text[i];
		bool joins = byte == '.' && i > 0 && i + 1 < length && text[i - 1] != '.';

		if (!isalnum(byte) && byte != '-' && byte != '_' && !joins)
			return false;
		name[i] = (char)tolower(byte);
	}
	name[length] = '\0';
	return !address_parse(name, 0, &address);
}

static bool is_below(const char *name, const char *domain)
{
	size_t length = strlen(name);
	size_t tail = strlen(domain);

	return length > tail + 1 && name[length - tail - 1] == '.' && text_ends_with(name, domain);
}

bool rules_match(const struct grant *grant, const char *host)
{
	union address address;

	if (grant->kind != GRANT_ALLOW)
		return false;
	if (text_starts_with(grant->host, "*."))
		return is_below(host, grant->host + 2) && !address_parse(host, 0, &address);
	return strcmp(grant->host, host) == 0;
}

enum permit rules_permit(const struct grants *grants, const char *host, uint16_t port)
{
	enum permit permit = PERMIT_NONE;

	VEC_EACH (grant, grants) {
		if ((port != 0 && grant->port != port) || !rules_match(grant, host))
			continue;
		if (grant->private)
			return PERMIT_PRIVATE;
		permit = PERMIT_PUBLIC;
	}
	return permit;
}

const struct grant *rules_forward(const struct grants *grants, uint16_t port)
{
	VEC_EACH (grant, grants)
		if (grant->kind == GRANT_FORWARD && grant->listen == port)
			return grant;
	return NULL;
}

bool rules_use_localhost(const struct grants *grants, uint16_t port)
{
	VEC_EACH (grant, grants) {
		union address address;

		if (grant->port != port || grant->kind == GRANT_FORWARD)
			continue;
		if (grant->kind == GRANT_PUBLISH ||
		    (rules_fixed_address(grant->host, port, &address) &&
		     address_is_localhost(&address)))
			return true;
	}
	return rules_forward(grants, port) != NULL;
}

bool rules_fixed_address(const char *host, uint16_t port, union address *address)
{
	return address_parse(strcmp(host, "localhost") == 0 ? "127.0.0.1" : host, port, address);
}

/* Cuts the port and brackets off `entry`. NULL if it has a port, and that is another. */
static char *entry_host(char *entry, uint16_t port)
{
	char *colon = strrchr(entry, ':');
	uint64_t named;

	if (colon && (colon == strchr(entry, ':') || colon[-1] == ']')) {
		*colon = '\0';
		if (units_parse_count(colon + 1, &named) < 0 || named != port)
			return NULL;
	}
	entry[strcspn(entry, "]")] = '\0';
	return entry + strspn(entry, "[");
}

static bool exempts(const char *entry, const char *host)
{
	char domain[NAME_SIZE];
	union address address;

	if (strcmp(entry, "*") == 0)
		return true;
	if (address_parse(host, 0, &address))
		return address_within(&address, entry);
	return rules_clean_name(entry + strspn(entry, "*."), domain) &&
	       (strcmp(host, domain) == 0 || is_below(host, domain));
}

bool rules_skip_proxy(const char *no_proxy, const char *host, uint16_t port)
{
	AUTO(strings) struct strings entries = { 0 };
	union address address;

	/* The proxy would connect to its own loopback, not to this host's. */
	if (rules_fixed_address(host, port, &address) && address_is_loopback(&address))
		return true;
	strings_split(&entries, no_proxy, ", \t\n");
	VEC_EACH (entry, &entries) {
		const char *name = entry_host(*entry, port);

		if (name && exempts(name, host))
			return true;
	}
	return false;
}
