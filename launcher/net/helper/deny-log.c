#include "launcher/net/helper/deny-log.h"

#include <stdio.h>
#include <string.h>

#include "base/fd.h"

void deny_log_add(struct deny_log *deny_log, enum deny_kind kind, const char *host, uint16_t port,
		  const char *detail)
{
	struct deny_entry entry = { .kind = DENY_OVERFLOW };

	if (deny_log->written.count > MAX_DENY_ENTRIES)
		return;
	VEC_EACH (old, &deny_log->written) {
		if (old->kind == kind && old->port == port && strcmp(old->host, host) == 0)
			return;
	}
	if (deny_log->written.count < MAX_DENY_ENTRIES) {
		entry.kind = kind;
		entry.port = port;
		snprintf(entry.host, sizeof(entry.host), "%s", host);
		snprintf(entry.detail, sizeof(entry.detail), "%s", detail);
	}
	if (fd_write_all(deny_log->file, &entry, sizeof(entry)) == 0)
		VEC_PUSH(&deny_log->written, entry);
}
