/* Users' bytes, compared and made fit to show. The caller frees each `char *`. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* For a terminal: \xNN for each byte that is no part of a printable UTF-8 character. */
char *text_escape(const char *text);
/* For JSON: \xNN only for each byte that is not UTF-8. */
char *text_utf8(const char *text);
/* One word that a shell reads back as `text`, for commands in hints. */
char *text_quote(const char *text);

/* With each ASCII letter in lower case. */
char *text_lower(const char *text);

bool text_starts_with(const char *text, const char *prefix);
bool text_ends_with(const char *text, const char *suffix);

/* Finds what a mistyped `word` may have meant: offer each candidate, then read `best`. */
struct suggestion {
	const char *word;
	const char *best; /* NULL while nothing is near */
	size_t distance;
};

void text_suggest(struct suggestion *suggestion, const char *candidate);
