#include "base/text.h"

#include <ctype.h>
#include <locale.h>
#include <string.h>
#include <sys/param.h>
#include <wchar.h>
#include <wctype.h>

#include "base/buffer.h"

enum {
	LONGEST_WORD = 64,
	LAST_CODE_POINT = 0x10ffff
};

/* Overrides of the writing direction count as printable, yet reorder what follows them. */
static bool is_safe_to_show(wchar_t character)
{
	return iswprint((wint_t)character) && !(character >= 0x202a && character <= 0x202e) &&
	       !(character >= 0x2066 && character <= 0x2069);
}

static char *escape(const char *text, bool keep_controls)
{
	/* Where this locale is missing, every byte beyond ASCII is escaped. */
	locale_t utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", (locale_t)0);
	locale_t previous = uselocale(utf8);
	struct buffer escaped = { 0 };

	for (size_t left = strlen(text), length; left > 0; text += length, left -= length) {
		mbstate_t state = { 0 };
		wchar_t character = 0;

		length = mbrtowc(&character, text, left, &state);
		if (length <= left && character <= LAST_CODE_POINT &&
		    (keep_controls || is_safe_to_show(character))) {
			buffer_append(&escaped, text, length);
		} else {
			buffer_printf(&escaped, "\\x%02x", (unsigned char)*text);
			length = 1;
		}
	}
	uselocale(previous);
	if (utf8)
		freelocale(utf8);
	return buffer_take(&escaped);
}

static bool is_plain(const char *text)
{
	while (*text >= ' ' && *text <= '~')
		text++;
	return *text == '\0';
}

char *text_escape(const char *text)
{
	return is_plain(text) ? xstrdup(text) : escape(text, false);
}

char *text_utf8(const char *text)
{
	return is_plain(text) ? xstrdup(text) : escape(text, true);
}

char *text_quote(const char *text)
{
	struct buffer quoted = { 0 };
	const char *end = text;

	while (*end && (isalnum((unsigned char)*end) || strchr("%+,-./:=@_", *end)))
		end++;
	if (*text && !*end)
		return xstrdup(text);

	buffer_append(&quoted, "'", 1);
	for (; *text; text++)
		buffer_append(&quoted, *text == '\'' ? "'\\''" : text, *text == '\'' ? 4 : 1);
	buffer_append(&quoted, "'", 1);
	return buffer_take(&quoted);
}

char *text_lower(const char *text)
{
	char *lower = xstrdup(text);

	for (char *at = lower; *at; at++)
		*at = (char)tolower((unsigned char)*at);
	return lower;
}

bool text_starts_with(const char *text, const char *prefix)
{
	return strncmp(text, prefix, strlen(prefix)) == 0;
}

bool text_ends_with(const char *text, const char *suffix)
{
	size_t length = strlen(text);

	return length >= strlen(suffix) && strcmp(text + length - strlen(suffix), suffix) == 0;
}

static size_t edit_distance(const char *one, const char *other)
{
	size_t row[LONGEST_WORD + 1];
	size_t length = strlen(other);

	for (size_t j = 0; j <= length; j++)
		row[j] = j;
	for (; *one; one++) {
		size_t diagonal = row[0]++;

		for (size_t j = 1; j <= length; j++) {
			bool differ = tolower((unsigned char)*one) !=
				      tolower((unsigned char)other[j - 1]);
			size_t gap = MIN(row[j], row[j - 1]) + 1;
			size_t best = MIN(diagonal + differ, gap);

			diagonal = row[j];
			row[j] = best;
		}
	}
	return row[length];
}

void text_suggest(struct suggestion *suggestion, const char *candidate)
{
	size_t length = strlen(candidate);

	if (length > LONGEST_WORD || strlen(suggestion->word) > LONGEST_WORD)
		return;

	size_t distance = edit_distance(suggestion->word, candidate);

	if (distance > (length + 2) / 3 || (suggestion->best && distance >= suggestion->distance))
		return;
	suggestion->best = candidate;
	suggestion->distance = distance;
}
