#include "launcher/net/log.h"

#include <unistd.h>

#include "base/text.h"
#include "policy/endpoint.h"

/* The report's word for each kind that is a refusal. */
static const char *const reasons[DENY_OVERFLOW + 1] = {
	[DENY_NAME] = "name",
	[DENY_PORT] = "port",
	[DENY_ADDRESS] = "address",
	[DENY_PRIVATE] = "private",
};

void network_log_read(struct network_log *log, int fd)
{
	for (size_t i = 0; i <= MAX_DENY_ENTRIES; i++) {
		struct deny_entry entry;

		if (pread(fd, &entry, sizeof(entry), (off_t)(i * sizeof(entry))) != sizeof(entry) ||
		    entry.kind > DENY_OVERFLOW)
			return;
		entry.host[sizeof(entry.host) - 1] = '\0';
		entry.detail[sizeof(entry.detail) - 1] = '\0';
		VEC_PUSH(&log->entries, entry);
	}
}

static char *destination(const struct deny_entry *entry)
{
	return entry->port ? endpoint_host_text(entry->host, entry->port) : xstrdup(entry->host);
}

static char *allowing_flag(const struct deny_entry *entry)
{
	bool private = entry->kind == DENY_PRIVATE;
	AUTO(string) char *place = destination(entry);
	const char *key = private ? "network.allow,private=" : "";
	AUTO(string) char *value = xasprintf("%s%s", key, place);
	AUTO(string) char *word = text_quote(value);

	return xasprintf("%s %s", private ? "--set" : "--allow", word);
}

static char *describe(const struct deny_entry *entry)
{
	AUTO(string) char *place = destination(entry);
	AUTO(string) char *flag = allowing_flag(entry);

	switch (entry->kind) {
	case DENY_OVERFLOW:
		return xasprintf("network: only the first %d are listed", MAX_DENY_ENTRIES);
	case DENY_FAILED:
		return xasprintf("network: could not reach %s: %s", place, entry->detail);
	case DENY_TRUNCATED:
		return xasprintf("network: the run ended before %s had taken all that was sent",
				 place);
	case DENY_PRIVATE:
		return xasprintf("network: refused %s at the private address %s; allow it with %s",
				 place, entry->detail, flag);
	default:
		return xasprintf("network: refused %s; allow it with %s", place, flag);
	}
}

void network_log_lines(const struct network_log *log, struct strings *lines)
{
	VEC_EACH (entry, &log->entries)
		strings_take(lines, describe(entry));
	if (log->helper_lost)
		strings_add(lines, "network: the helper ended early, and the network with it");
}

json_t *network_log_json(const struct network_log *log)
{
	json_t *list = json_array();

	VEC_EACH (entry, &log->entries) {
		if (!reasons[entry->kind])
			continue;

		AUTO(string) char *flag = allowing_flag(entry);
		json_t *port = entry->port ? json_integer(entry->port) : json_null();

		json_array_append_new(list,
				      json_pack("{so so ss so}", "host", json_text(entry->host),
						"port", port, "reason", reasons[entry->kind],
						"flag", json_text(flag)));
	}
	return list;
}

void network_log_cleanup(struct network_log *log)
{
	free(log->entries.items);
	*log = (struct network_log){ 0 };
}
