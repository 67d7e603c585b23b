/* Opens the directories that hold a listing's entries. */
#pragma once

#include "launcher/tree/listing.h"

/* Keeps the last directory open. Zero all but `top` to start. */
struct cursor {
	const struct place *top;
	bool has_top;
	int top_fd;
	const struct entry *directory;
	int directory_fd;
};

/* The directory that holds the entry, good until the next call; -1 with errno. */
int cursor_parent(struct cursor *cursor, const struct entry *entry);
/* The entry's name in that directory. */
const char *cursor_name(const struct cursor *cursor, const struct entry *entry);
/* fault_errno() and fault_write() for the entry. */
int cursor_read_failed(const struct cursor *cursor, const struct entry *entry, struct error *error);
int cursor_write_failed(const struct cursor *cursor, const struct entry *entry,
			struct error *error);
void cursor_cleanup(struct cursor *cursor);
