#include "policy/foreign.h"

#include <ctype.h>
#include <string.h>

#include "base/text.h"

enum {
	MAX_MEANT = 16
};

static const char blanks[] = " \t\n";
static const char quotes[] = "\"'`";

/* The length of what starts the text and holds no syntax: an escape, a class or a ${NAME}. */
static size_t opaque_length(struct foreign_value value, const char *at)
{
	const char *end = NULL;

	if (value.is_pattern && at[0] == '\\' && at[1])
		return 2;
	if (value.is_pattern && at[0] == '[' && at[1])
		end = strchr(at + 2, ']');
	if (at[0] == '$' && at[1] == '{')
		end = strchr(at, '}');
	return end ? (size_t)(end - at) + 1 : 0;
}

/* A copy with those parts blanked out. The caller frees it. */
static char *mask_of(struct foreign_value value)
{
	char *mask = xstrdup(value.text);

	for (char *at = mask; *at;) {
		size_t length = opaque_length(value, at);
		bool is_variable = *at == '$';

		memset(at + is_variable, '_', length ? length - is_variable : 0);
		at += length ? length : 1;
	}
	return mask;
}

/* Adds the text without the blanks and quotes around it. */
static void add_piece(struct strings *meant, const char *start, size_t length)
{
	for (; length > 0 && (strchr(blanks, *start) || strchr(quotes, *start)); length--)
		start++;
	while (length > 0 &&
	       (strchr(blanks, start[length - 1]) || strchr(quotes, start[length - 1])))
		length--;
	if (length > 0)
		strings_take(meant, xstrndup(start, length));
}

static bool starts_path(const char *text)
{
	static const char *const starts[] = { "/", "~/", "./", "../", "$" };

	for (size_t i = 0; i < ARRAY_SIZE(starts); i++)
		if (text_starts_with(text, starts[i]))
			return true;
	return false;
}

/* A blank is part of many a name, so the words around it must look like entries of their own. */
static bool parts_words(const char *word, const char *blank, bool is_pattern)
{
	const char *next = blank + strspn(blank, blanks);

	if (starts_path(next) || *blank != ' ' || !*next || blank == word || blank[-1] == '/')
		return true;

	size_t length = (size_t)(blank - word);
	bool is_whole =
		!memchr(word, '/', length) && (*word == '.' || memmem(word, length, "*.", 2));

	return is_pattern && (is_whole || strchr(".!", *next) || text_starts_with(next, "*.") ||
			      text_starts_with(next, "**"));
}

/* The length of the separator at `at`, or 0. */
static size_t separator_length(const char *word, const char *at, bool is_pattern)
{
	/* The commas and the semicolon of East Asian keyboards. */
	static const char *const wide[] = { "\uff0c", "\u3001", "\uff1b" };

	for (size_t i = 0; i < ARRAY_SIZE(wide); i++)
		if (text_starts_with(at, wide[i]) && at[strlen(wide[i])] &&
		    strchr("*./~ ", at[strlen(wide[i])]))
			return strlen(wide[i]);
	if (*at == ':')
		return text_starts_with(at, ":~/") || text_starts_with(at, ":$HOME") ||
		       (is_pattern && at[1] && strchr("*./~", at[1]));
	return strchr(",;|", *at) || (strchr(blanks, *at) && parts_words(word, at, is_pattern));
}

static bool split_list(struct foreign_value value, const char *mask, struct strings *meant)
{
	const char *word = mask;

	for (const char *at = mask; *at; at++) {
		size_t length = separator_length(word, at, value.is_pattern);

		if (length > 0) {
			add_piece(meant, value.text + (word - mask), (size_t)(at - word));
			word = at + length;
		}
	}
	if (word > mask)
		add_piece(meant, value.text + (word - mask), strlen(word));
	return word > mask;
}

/* As in "[ab]" and "[0-9a-f]"; more is a word in brackets. */
static bool is_short_class(const char *text)
{
	size_t singles = 0;

	for (text += 1 + (text[1] == '!'); isalnum((unsigned char)*text); text++) {
		if (text[1] == '-' && isalnum((unsigned char)text[2]))
			text += 2;
		else
			singles++;
	}
	return singles <= 2 && *text == ']';
}

static bool split_array(struct foreign_value value, struct strings *meant)
{
	const char *text = value.text;
	size_t length = strlen(text);
	AUTO(strings) struct strings items = { 0 };

	if (text[0] != '[' || is_short_class(text) ||
	    (strcspn(text, "]") < length - 1 && !strchr("\"'", text[1])))
		return false;

	AUTO(string) char *inner = xstrndup(text + 1, length - 1 - text_ends_with(text, "]"));

	strings_split(&items, inner, ",");
	VEC_EACH (item, &items)
		add_piece(meant, *item, strlen(*item));
	return true;
}

/* The innermost pair. "{{name}}" is how templates call their directories. */
static bool find_braces(const char *mask, size_t *open, size_t *close)
{
	for (const char *at = mask; (at = strchr(at, '{')); at++) {
		*open = (size_t)(at - mask);
		*close = *open + 1 + strcspn(at + 1, "{}");
		if (mask[*close] == '}' && !(at > mask && at[-1] == '{' && mask[*close + 1] == '}'))
			return true;
	}
	return false;
}

/* As a shell does. A range, or too many results, leaves `meant` empty. */
static void expand_braces(struct foreign_value value, struct strings *meant)
{
	AUTO(strings) struct strings queue = { 0 };

	strings_add(&queue, value.text);
	for (size_t i = 0, open, close; i < queue.count; i++) {
		const char *text = value.text = queue.items[i];
		AUTO(string) char *mask = mask_of(value);

		if (!find_braces(mask, &open, &close)) {
			if (!strings_contain(meant, text) && !split_list(value, mask, meant))
				strings_add(meant, text);
			continue;
		}

		AUTO(string) char *inner = xstrndup(text + open + 1, close - open - 1);

		if (strstr(inner, "..") || queue.count > 2 * (size_t)MAX_MEANT) {
			strings_cleanup(meant);
			return;
		}
		for (char *rest = inner, *choice; (choice = strsep(&rest, ","));)
			strings_take(&queue,
				     xasprintf("%.*s%s%s", (int)open, text,
					       choice + strspn(choice, blanks), text + close + 1));
	}
}

static bool is_regex(const char *text, const char *mask)
{
	const char *group = strchr(mask, '(');
	const char *wildcard = strstr(mask, ".*");

	return mask[0] == '^' || text_ends_with(mask, "$") || strstr(mask, ".+") ||
	       strstr(text, "]+") || strstr(text, "\\d+") || strstr(text, "\\w+") ||
	       (group && (strchr(group, '|') || group[1] == '?')) ||
	       (wildcard && strstr(text, "\\.")) ||
	       (wildcard == mask && mask[2] != '.' && text_ends_with(mask + 2, ".*"));
}

/* Only anchors, ".*" and "\.": a wrong guess at more would protect the wrong files. */
static void translate_regex(const char *text, struct strings *meant)
{
	AUTO(buffer) struct buffer pattern = { 0 };
	const char *at = text + (text[0] == '^');

	buffer_printf(&pattern, "%s", at > text || text_starts_with(at, ".*") ? "" : "*");
	for (; *at && strcmp(at, "$") != 0; at++) {
		if (text_starts_with(at, ".*") || text_starts_with(at, "\\."))
			at++;
		else if (strchr("\\()[]{}|+*?^$/", *at))
			return;
		buffer_append(&pattern, at, 1);
	}
	if (!*at && !text_ends_with(pattern.data, "*"))
		buffer_append(&pattern, "*", 1);
	if (pattern.length > 0)
		strings_add(meant, pattern.data);
}

static bool is_unexpanded(const char *mask)
{
	const char *dollar = strchr(mask, '$');

	return strcmp(mask, "~") == 0 || text_starts_with(mask, "~/") ||
	       (dollar && (isupper((unsigned char)dollar[1]) || dollar[1] == '_'));
}

static bool has_windows_variable(const char *text)
{
	size_t length = text[0] == '%' ? strspn(text + 1, "ABCDEFGHIJKLMNOPQRSTUVWXYZ_") : 0;

	return length > 2 && text[length + 1] == '%';
}

/* In a pattern, a backslash before a letter escapes nothing, and "dir\*" is no escaped star. */
static bool has_windows_separator(struct foreign_value value)
{
	const char *text = value.text;
	bool is_anchored = text[0] == '/' || text_starts_with(text, "./");

	for (const char *at = text; (at = strchr(at, '\\')); at += 2) {
		bool is_byte = at[1] == 'x' && isxdigit((unsigned char)at[2]);

		if (!value.is_pattern || !at[1] || (isalnum((unsigned char)at[1]) && !is_byte) ||
		    (at > text && !is_anchored && strchr("*.", at[1])))
			return true;
	}
	return false;
}

static enum foreign_syntax translate(struct foreign_value value, struct strings *meant)
{
	AUTO(string) char *mask = mask_of(value);
	const char *text = value.text;
	size_t length = strlen(text), open, close;

	if (length > 1 && strchr(quotes, text[0]) &&
	    strchr(text + 1, text[0]) == text + length - 1) {
		add_piece(meant, text, length);
		return FOREIGN_QUOTES;
	}
	if (split_array(value, meant))
		return FOREIGN_ARRAY;
	if (value.is_pattern && is_regex(text, mask)) {
		translate_regex(text, meant);
		return FOREIGN_REGEX;
	}
	if (find_braces(mask, &open, &close)) {
		expand_braces(value, meant);
		return FOREIGN_BRACES;
	}
	if (split_list(value, mask, meant))
		return FOREIGN_LIST;
	if (!value.expands && is_unexpanded(mask)) {
		strings_add(meant, text);
		return FOREIGN_UNEXPANDED;
	}
	if (has_windows_variable(text))
		return FOREIGN_UNEXPANDED;
	if (has_windows_separator(value)) {
		strings_add(meant, text);
		for (char *at = meant->items[0]; (at = strchr(at, '\\'));)
			*at = '/';
		return FOREIGN_BACKSLASH;
	}
	if (value.is_pattern)
		return strchr(mask, '[') ? FOREIGN_BRACKET : FOREIGN_NONE;
	return strpbrk(mask, "*?") ? FOREIGN_WILDCARD : FOREIGN_NONE;
}

static bool is_letter(char byte)
{
	return isalnum((unsigned char)byte) || (unsigned char)byte > 0x7f;
}

/* Not "=", "-" or "(a": those are what is left of yet another syntax. */
static bool is_entry(const char *text)
{
	if (strchr(text, '=') || text[0] == '(')
		return false;
	while (*text && !is_letter(*text))
		text++;
	return *text != '\0';
}

/* As in "Screenshot *.png" and "My Notes". */
static bool is_phrase(const char *text)
{
	size_t first = strcspn(text, " ");

	return text[first] && is_letter(text[0]) && strcspn(text, "*?[.") > first &&
	       !strpbrk(text, ",;|=/~$\\\t\n{}");
}

/* As in "/sys/fs/cgroup/cpu,cpuacct". */
static bool is_one_path(struct foreign_value value, const struct strings *pieces)
{
	for (size_t i = 1; i < pieces->count; i++)
		if (starts_path(pieces->items[i]))
			return false;
	return !value.is_pattern && pieces->count > 1 && starts_path(pieces->items[0]);
}

static bool is_doubtful(struct foreign_value value, const struct foreign_reading *reading)
{
	const char *text = value.text;

	switch (reading->syntax) {
	case FOREIGN_LIST:
		return is_phrase(text) || is_one_path(value, &reading->meant);
	case FOREIGN_ARRAY: /* or a class, as in "[abc]" */
		return value.is_pattern && text_ends_with(text, "]") && !strpbrk(text, "\"',*./ ");
	default:
		return false;
	}
}

void foreign_read(struct foreign_value value, struct foreign_reading *reading)
{
	struct strings *meant = &reading->meant;

	reading->syntax = translate(value, meant);
	if (reading->syntax == FOREIGN_NONE && value.is_pattern && is_phrase(value.text)) {
		reading->syntax = FOREIGN_LIST;
		strings_split(meant, value.text, " ");
	}
	reading->is_doubtful = is_doubtful(value, reading);

	bool fits = meant->count <= MAX_MEANT;

	VEC_EACH (text, meant)
		fits &= reading->syntax != FOREIGN_LIST || is_entry(*text);
	if (!fits)
		strings_cleanup(meant);
}

void foreign_reading_cleanup(struct foreign_reading *reading)
{
	strings_cleanup(&reading->meant);
}
