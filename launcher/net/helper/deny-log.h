/*
 * Keeps the latest refused or failed connections, each once. It writes them to the launcher's file,
 * and as text to the sandbox's.
 */
#pragma once

#include "launcher/net/helper/loop.h"
#include "launcher/net/rules.h"

struct deny_log {
	const struct wire_setup *setup;
	int status_file; /* or -1 */
	bool has_grants; /* until then the sandbox's file stays as it is */
	bool allowlist;
	VEC(struct deny_entry) entries; /* in the order in which they were first seen */
	uint64_t dropped_seen; /* the latest `last_seen` of one that was pushed out, or 0 */
	bool is_dirty;
	unsigned writes; /* asked for since the timer last fired */
	struct event *timer;
};

/* Borrows `setup`. */
void deny_log_open(struct deny_log *deny_log, struct event_base *loop,
		   const struct wire_setup *setup);
void deny_log_add(struct deny_log *deny_log, enum deny_kind kind, const char *host, uint16_t port,
		  const char *detail);
/* Takes back the DENY_LOCALHOST of that port, if there is one. */
void deny_log_withdraw(struct deny_log *deny_log, uint16_t port);
/* After the grants have changed: notes which refusals they allow. */
void deny_log_review(struct deny_log *deny_log, const struct grants *grants, bool allowlist);

/* Writes what a flood has held back. */
void deny_log_flush(struct deny_log *deny_log);
/* The same, and DENY_TABLE_LISTED. */
void deny_log_list(struct deny_log *deny_log, uint64_t since);
