/*
 * Finds the defaults that language runtimes keep in /etc. No name or mode shows that a file holds
 * no secret, but bytes that a distribution has published do: only those are taken.
 */
#pragma once

#include <sys/stat.h>

#include "base/buffer.h"

/* The values are stored. */
enum etc_kind {
	ETC_DIRECTORY = 'd',
	ETC_FILE = 'f',
	ETC_LINK = 'l',
	ETC_WITHHELD = 'w', /* edited, added or private; it gets a link for the lookup monitor */
	ETC_IGNORED =
		'i', /* stays out, but the scan depends on it: a database, or a missing path */
};

struct etc_entry {
	enum etc_kind kind;
	char *path;
	char *stamp;
	/* Only from a scan: */
	struct buffer content; /* a file's verified bytes, or a link's text */
	struct stat status;
};

/* Each directory comes directly before all that is below it. Empty when zeroed. */
struct etc_entries {
	struct etc_entry *items;
	size_t count;
	size_t capacity;
};

void etc_scan(struct etc_entries *entries);
/* Whether the host's path is as the scan found it. */
bool etc_entry_is_current(const struct etc_entry *entry);
/* Whether it lies directly in /etc, and has something for the sandbox. */
bool etc_entry_is_top(const struct etc_entry *entry);
void etc_entries_cleanup(struct etc_entries *entries);
