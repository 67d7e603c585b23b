#include "launcher/net/helper/deny-log.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "base/clock.h"
#include "launcher/net/deny.h"

/*
 * A client finds its refusal in the file at once, unless it is one of a flood. The timer ends a
 * window, not the clock: on a slow machine, the writes alone would use up one after another.
 */
enum {
	WINDOW_MICROSECONDS = 100 * 1000,
	WRITES_PER_WINDOW = 20,
};

static const struct deny_entry *overflow_of(const struct deny_log *deny_log,
					    struct deny_entry *entry)
{
	*entry = (struct deny_entry){ .last_seen = deny_log->dropped_seen, .kind = DENY_OVERFLOW };
	return deny_log->dropped_seen ? entry : NULL;
}

static void write_table(const struct deny_log *deny_log, enum deny_table table, uint64_t since)
{
	AUTO(buffer) struct buffer bytes = { 0 };
	struct deny_entry overflow;
	uint64_t count = 0;

	buffer_append(&bytes, &count, sizeof(count));
	VEC_EACH (entry, &deny_log->entries)
		if (entry->last_seen >= since)
			buffer_append(&bytes, entry, sizeof(*entry));
	if (overflow_of(deny_log, &overflow))
		buffer_append(&bytes, &overflow, sizeof(overflow));
	count = (bytes.length - sizeof(count)) / sizeof(overflow);
	memcpy(bytes.data, &count, sizeof(count));
	/* The file is in memory, so only a limit on the size of files can fail this. */
	if (pwrite(deny_log->setup->deny_log, bytes.data, bytes.length, deny_table_offset(table)) <
	    0)
		return;
}

static void print_entry(struct buffer *text, const struct deny_log *deny_log,
			const struct deny_entry *entry)
{
	AUTO(string) char *line = deny_describe(entry, deny_log->setup->sandbox_name);

	buffer_printf(text, "%s\n", line);
}

/* Each host is a clean name or an address, so nothing here needs escaping. */
static void write_status(const struct deny_log *deny_log)
{
	AUTO(buffer) struct buffer text = { 0 };
	struct deny_entry overflow;

	if (deny_log->allowlist) {
		buffer_printf(
			&text,
			"This sandbox reaches only the hosts and ports that its user allows.\n"
			"What it is refused is listed below, with the command to run outside.\n");
	} else {
		buffer_printf(&text,
			      "This sandbox has no network but for some ports of localhost.\n");
		deny_print_usage(&text, deny_log->setup->sandbox_name);
	}
	VEC_EACH (entry, &deny_log->entries)
		if (deny_is_current(entry))
			print_entry(&text, deny_log, entry);
	if (overflow_of(deny_log, &overflow))
		print_entry(&text, deny_log, &overflow);
	if (pwrite(deny_log->status_file, text.data, text.length, 0) < 0 ||
	    ftruncate(deny_log->status_file, (off_t)text.length) < 0)
		return;
}

void deny_log_flush(struct deny_log *deny_log)
{
	if (!deny_log->is_dirty)
		return;
	deny_log->is_dirty = false;
	write_table(deny_log, DENY_TABLE_ALL, 0);
	if (deny_log->has_grants && deny_log->status_file >= 0)
		write_status(deny_log);
}

void deny_log_list(struct deny_log *deny_log, uint64_t since)
{
	deny_log_flush(deny_log);
	write_table(deny_log, DENY_TABLE_LISTED, since);
}

static void on_timer(evutil_socket_t fd, short what, void *context)
{
	struct deny_log *deny_log = context;

	(void)fd;
	(void)what;
	deny_log->writes = 0;
	deny_log_flush(deny_log);
}

void deny_log_open(struct deny_log *deny_log, struct event_base *loop,
		   const struct wire_setup *setup)
{
	*deny_log = (struct deny_log){ .setup = setup,
				       .status_file = -1,
				       .timer = loop_event(loop, -1, 0, on_timer, deny_log) };
}

static void note_change(struct deny_log *deny_log)
{
	if (deny_log->writes == 0)
		event_add(deny_log->timer, &(struct timeval){ .tv_usec = WINDOW_MICROSECONDS });
	deny_log->is_dirty = true;
	if (deny_log->writes++ < WRITES_PER_WINDOW)
		deny_log_flush(deny_log);
}

static struct deny_entry *find(const struct deny_log *deny_log, enum deny_kind kind,
			       const char *host, uint16_t port)
{
	VEC_EACH (entry, &deny_log->entries)
		if (entry->kind == kind && entry->port == port && strcmp(entry->host, host) == 0)
			return entry;
	return NULL;
}

static void drop(struct deny_log *deny_log, struct deny_entry *entry)
{
	const struct deny_entry *last = &deny_log->entries.items[--deny_log->entries.count];

	memmove(entry, entry + 1, (size_t)(last - entry) * sizeof(*entry));
}

static void make_room(struct deny_log *deny_log, bool for_localhost)
{
	struct deny_entry *oldest = NULL;
	size_t count = 0;

	VEC_EACH (entry, &deny_log->entries) {
		if ((entry->kind == DENY_LOCALHOST) != for_localhost)
			continue;
		count++;
		if (!oldest || entry->last_seen < oldest->last_seen)
			oldest = entry;
	}
	if (!oldest || count < (for_localhost ? MAX_LOCALHOST_ENTRIES : MAX_DENY_ENTRIES))
		return;
	if (!for_localhost)
		deny_log->dropped_seen = oldest->last_seen;
	drop(deny_log, oldest);
}

void deny_log_add(struct deny_log *deny_log, enum deny_kind kind, const char *host, uint16_t port,
		  const char *detail)
{
	struct deny_entry *entry = find(deny_log, kind, host, port);
	bool is_new = !entry;

	if (is_new) {
		make_room(deny_log, kind == DENY_LOCALHOST);
		entry = VEC_PUSH(&deny_log->entries,
				 (struct deny_entry){ .kind = kind, .port = port });
		snprintf(entry->host, sizeof(entry->host), "%s", host);
	}
	entry->last_seen = clock_now();
	snprintf(entry->detail, sizeof(entry->detail), "%s", detail);
	if (is_new)
		note_change(deny_log);
}

void deny_log_withdraw(struct deny_log *deny_log, uint16_t port)
{
	struct deny_entry *entry = find(deny_log, DENY_LOCALHOST, "localhost", port);

	if (!entry)
		return;
	drop(deny_log, entry);
	note_change(deny_log);
}

static bool is_allowed(const struct deny_entry *entry, const struct grants *grants)
{
	if (entry->kind == DENY_LOCALHOST)
		return rules_use_localhost(grants, entry->port);
	if (!deny_reason(entry) || deny_is_of_gateway(entry))
		return false;

	enum permit permit = rules_permit(grants, entry->host, entry->port);
	union address address;
	/* A forwarded port wins over a rule for localhost. */
	bool is_forwarded = rules_fixed_address(entry->host, 0, &address) &&
			    address_is_localhost(&address) && rules_forward(grants, entry->port);

	return is_forwarded ||
	       (entry->kind == DENY_PRIVATE ? permit == PERMIT_PRIVATE : permit != PERMIT_NONE);
}

void deny_log_review(struct deny_log *deny_log, const struct grants *grants, bool allowlist)
{
	VEC_EACH (entry, &deny_log->entries)
		entry->is_allowed = is_allowed(entry, grants);
	deny_log->has_grants = true;
	deny_log->allowlist = allowlist;
	deny_log->is_dirty = true;
	deny_log_flush(deny_log);
}
