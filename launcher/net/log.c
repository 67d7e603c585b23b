#include "launcher/net/log.h"

#include <unistd.h>

#include "base/fd.h"

void network_log_read(struct network_log *log, int fd, enum deny_table table, uint64_t since)
{
	off_t at = deny_table_offset(table);
	uint64_t count;

	if (fd < 0 || pread(fd, &count, sizeof(count), at) != sizeof(count))
		return;
	at += (off_t)sizeof(count);
	/* The launcher may have added one to a full table. */
	for (size_t i = 0; i < count && i <= DENY_TABLE_SIZE; i++) {
		struct deny_entry entry;

		if (pread(fd, &entry, sizeof(entry), at + (off_t)(i * sizeof(entry))) !=
			    sizeof(entry) ||
		    entry.kind >= DENY_KIND_COUNT)
			return;
		entry.host[sizeof(entry.host) - 1] = '\0';
		entry.detail[sizeof(entry.detail) - 1] = '\0';
		if (entry.last_seen >= since)
			VEC_PUSH(&log->entries, entry);
	}
}

int network_log_write(const struct network_log *log)
{
	AUTO(buffer) struct buffer bytes = { 0 };
	uint64_t count = log->entries.count;

	buffer_append(&bytes, &count, sizeof(count));
	VEC_EACH (entry, &log->entries)
		buffer_append(&bytes, entry, sizeof(*entry));
	return fd_from_bytes(bytes.data, bytes.length);
}

void network_log_keep(struct network_log *log, bool (*wanted)(const struct deny_entry *entry))
{
	size_t kept = 0;

	VEC_EACH (entry, &log->entries)
		if (wanted(entry))
			log->entries.items[kept++] = *entry;
	log->entries.count = kept;
}

void network_log_lines(const struct network_log *log, const char *sandbox_name,
		       struct strings *lines)
{
	VEC_EACH (entry, &log->entries) {
		AUTO(string) char *line = deny_describe(entry, sandbox_name);

		strings_take(lines, xasprintf("network: %s", line));
	}
}

json_t *network_log_json(const struct network_log *log, const char *sandbox_name)
{
	json_t *list = json_array();

	VEC_EACH (entry, &log->entries) {
		if (!deny_reason(entry))
			continue;

		AUTO(string) char *flag = deny_flag(entry);
		AUTO(string)
		char *command = sandbox_name ? deny_command(entry, sandbox_name) : NULL;
		json_t *port = entry->port ? json_integer(entry->port) : json_null();
		json_t *refusal =
			json_pack("{so so ss so}", "host", json_text(entry->host), "port", port,
				  "reason", deny_reason(entry), "flag", json_text(flag));

		if (sandbox_name)
			json_object_set_new(refusal, "command", json_text(command));
		if (deny_is_of_gateway(entry))
			json_object_set_new(refusal, "detail", json_text(entry->detail));
		json_array_append_new(list, refusal);
	}
	return list;
}

void network_log_cleanup(struct network_log *log)
{
	free(log->entries.items);
	*log = (struct network_log){ 0 };
}
