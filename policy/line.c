#include "policy/line.h"

#include <stdbool.h>
#include <string.h>

#include "base/memory.h"
#include "base/text.h"

/* What web pages and word processors leave in pasted text, and the byte order mark. */
static const char *const wide_spaces[] = {
	"\u00a0", "\u2002", "\u2003", "\u2007", "\u2009", "\u200b",
	"\u200e", "\u200f", "\u202f", "\u2060", "\u3000", "\ufeff",
};

static size_t one_space(const char *text)
{
	if ((unsigned char)*text < 0x80)
		return *text == ' ' || *text == '\t' || *text == '\f';
	for (size_t i = 0; i < ARRAY_SIZE(wide_spaces); i++)
		if (text_starts_with(text, wide_spaces[i]))
			return strlen(wide_spaces[i]);
	return 0;
}

size_t line_space(const char *text)
{
	size_t total = 0;

	for (size_t length; (length = one_space(text + total));)
		total += length;
	return total;
}

char *line_trim(char *text)
{
	char *start = text + line_space(text);
	char *end = start;

	for (char *at = start; *at; at += line_space(at))
		end = ++at;
	*end = '\0';
	return start;
}

const char *line_find_comment(const char *line)
{
	bool after_space = true;
	bool at_word = true;
	/* An apostrophe inside a word is no quote, unless a quote began that word. */
	bool in_quoted_word = false;

	for (const char *at = line; *at;) {
		size_t space = line_space(at);
		bool opens = (*at == '"' || *at == '\'') && (at_word || in_quoted_word);
		const char *closing = opens ? strchr(at + 1, *at) : NULL;

		if (after_space && (*at == '#' || *at == ';'))
			return at;
		after_space = space > 0;
		at_word = after_space || strchr("=:,", *at);
		in_quoted_word = closing || (in_quoted_word && !after_space);
		at = closing ? closing + 1 : at + (space ? space : 1);
	}
	return line + strlen(line);
}
