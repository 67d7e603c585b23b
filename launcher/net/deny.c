#include "launcher/net/deny.h"

#include "base/text.h"
#include "policy/endpoint.h"

const char *deny_reason(const struct deny_entry *entry)
{
	static const char *const reasons[DENY_KIND_COUNT] = {
		[DENY_NAME] = "name",
		[DENY_PORT] = "port",
		[DENY_ADDRESS] = "address",
		[DENY_PRIVATE] = "private",
		[DENY_LOCALHOST] = "localhost",
		[DENY_CERTIFICATE] = "certificate",
		[DENY_HOST_HEADER] = "host",
		[DENY_PATH] = "path",
		[DENY_CREDENTIAL] = "credential",
		[DENY_REQUEST] = "request",
	};

	return reasons[entry->kind];
}

bool deny_is_of_gateway(const struct deny_entry *entry)
{
	return entry->kind >= DENY_CERTIFICATE;
}

bool deny_is_current(const struct deny_entry *entry)
{
	return !entry->is_allowed && entry->kind != DENY_FAILED && entry->kind != DENY_TRUNCATED;
}

static char *destination(const struct deny_entry *entry)
{
	return entry->port ? endpoint_host_text(entry->host, entry->port) : xstrdup(entry->host);
}

char *deny_flag(const struct deny_entry *entry)
{
	if (deny_is_of_gateway(entry))
		return NULL;
	if (entry->kind == DENY_LOCALHOST)
		return xasprintf("--forward %u", entry->port);

	bool private = entry->kind == DENY_PRIVATE;
	AUTO(string) char *place = destination(entry);
	const char *key = private ? "network.allow,private=" : "";
	AUTO(string) char *value = xasprintf("%s%s", key, place);
	AUTO(string) char *word = text_quote(value);

	return xasprintf("%s %s", private ? "--set" : "--allow", word);
}

char *deny_command(const struct deny_entry *entry, const char *sandbox_name)
{
	if (deny_is_of_gateway(entry))
		return NULL;
	if (entry->kind == DENY_LOCALHOST)
		return xasprintf("pinwrap allow %s --forward %u", sandbox_name, entry->port);

	AUTO(string) char *place = destination(entry);
	AUTO(string) char *word = text_quote(place);

	return xasprintf("pinwrap allow %s %s%s", sandbox_name,
			 entry->kind == DENY_PRIVATE ? "--private " : "", word);
}

static char *describe_refusal(const struct deny_entry *entry, const char *sandbox_name)
{
	AUTO(string) char *place = destination(entry);

	if (deny_is_of_gateway(entry))
		return xasprintf("refused a request to %s: %s", place, entry->detail);
	if (entry->is_allowed)
		return xasprintf("refused %s before it was allowed", place);

	AUTO(string)
	char *mend = sandbox_name ? deny_command(entry, sandbox_name) : deny_flag(entry);

	if (entry->kind == DENY_LOCALHOST)
		return xasprintf("nothing in the sandbox listened on %s; reach the host's with %s",
				 place, mend);
	if (entry->kind == DENY_PRIVATE)
		return xasprintf("refused %s at the private address %s; allow it with %s", place,
				 entry->detail, mend);
	return xasprintf("refused %s; allow it with %s", place, mend);
}

char *deny_describe(const struct deny_entry *entry, const char *sandbox_name)
{
	AUTO(string) char *place = destination(entry);

	switch (entry->kind) {
	case DENY_FAILED:
		return xasprintf("could not reach %s: %s", place, entry->detail);
	case DENY_TRUNCATED:
		return xasprintf("the run ended before %s had taken all that was sent", place);
	case DENY_OVERFLOW:
		return xasprintf("only the latest %d are listed", MAX_DENY_ENTRIES);
	case DENY_HELPER_LOST:
		return xstrdup("the helper ended early, and the network with it");
	case DENY_HELPER_SILENT:
		return xstrdup("the helper did not answer, so refusals are not listed");
	default:
		return describe_refusal(entry, sandbox_name);
	}
}

void deny_print_usage(struct buffer *text, const char *sandbox_name)
{
	buffer_printf(
		text,
		"Its user can let it reach a host, or a port of the host's localhost, from outside:\n"
		"  pinwrap allow %s HOST\n"
		"  pinwrap allow %s --forward PORT\n",
		sandbox_name, sandbox_name);
}
