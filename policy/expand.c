#include "policy/expand.h"

#include <ctype.h>
#include <string.h>

#include "base/text.h"
#include "policy/line.h"

enum {
	/* The kernel's limit for one variable. */
	MAX_VALUE = 128 << 10
};

static const char quote_hint[] = "single quotes keep a value as it is written";

struct expander {
	const struct policy *policy;
	enum expand_style style;
	struct buffer text;
	char *unset;
	struct error *error;
};

static bool is_quote(char byte)
{
	return byte == '"' || byte == '\'';
}

static bool is_ascii_text(const char *text)
{
	while (*text == '\t' || (*text >= ' ' && *text <= '~'))
		text++;
	return *text == '\0';
}

char *expand_escape(const char *text)
{
	struct buffer escaped = { 0 };

	for (const char *at = text; *at; at++) {
		if (strchr("*?[\\", *at) || (at == text && *at == '!'))
			buffer_append(&escaped, "\\", 1);
		buffer_append(&escaped, at, 1);
	}
	return buffer_take(&escaped);
}

static int add_variable(struct expander *expander, const char *name)
{
	const char *value = getenv(name);

	if (strcmp(name, "HOME") == 0)
		value = expander->policy->home;
	else if (strcmp(name, "PWD") == 0)
		value = expander->policy->directory;
	if (!value || !value[0]) {
		if (!expander->unset)
			expander->unset = xstrdup(name);
		return 0;
	}

	bool is_pattern = expander->style == EXPAND_PATTERN;
	AUTO(string) char *escaped = is_pattern ? expand_escape(value) : NULL;

	value = escaped ? escaped : value;
	buffer_append(&expander->text, value, strlen(value));
	if (expander->text.length <= MAX_VALUE)
		return 0;
	error_set(expander->error, ERROR_LIMIT_EXCEEDED, "the value grows past %d bytes with $%s",
		  MAX_VALUE, name);
	return error_hint(expander->error, "pass so much text in a file");
}

/* Of ${NAME:+TEXT}: the variable only has to be set. */
static int add_alternative(struct expander *expander, const char *name, const char *text,
			   size_t length)
{
	size_t before = expander->text.length;

	if (add_variable(expander, name) < 0)
		return -1;
	buffer_truncate(&expander->text, before);
	buffer_append(&expander->text, text, length);
	return 0;
}

/* Expands what starts with the "$" at *at, and moves past it. */
static int add_reference(struct expander *expander, const char **at)
{
	bool braced = (*at)[1] == '{';
	const char *start = *at + 1 + braced;
	size_t length = 0;

	while (start[length] == '_' || isalpha((unsigned char)start[length]) ||
	       (length > 0 && isdigit((unsigned char)start[length])))
		length++;

	bool has_text = braced && text_starts_with(start + length, ":+");
	const char *text = start + length + (has_text ? strlen(":+") : 0);
	const char *end = has_text ? text + strcspn(text, "$}") : text;

	if (braced ? length == 0 || *end != '}' : *start == '(') {
		error_set(expander->error, ERROR_POLICY_VALUE,
			  "only $NAME, ${NAME} and ${NAME:+TEXT} expand, not %s", *at);
		return error_hint(expander->error, quote_hint);
	}
	*at = end + braced;
	if (length == 0) {
		buffer_append(&expander->text, "$", 1);
		return 0;
	}

	AUTO(string) char *name = xstrndup(start, length);

	return has_text ? add_alternative(expander, name, text, (size_t)(end - text))
			: add_variable(expander, name);
}

static int add_expanded(struct expander *expander, const char *piece, bool is_first)
{
	if (is_first && piece[0] == '~' && (piece[1] == '/' || piece[1] == '\0')) {
		piece++;
		if (add_variable(expander, "HOME") < 0)
			return -1;
	}
	while (*piece) {
		size_t length = strcspn(piece, "$");

		buffer_append(&expander->text, piece, length);
		piece += length;
		if (*piece && add_reference(expander, &piece) < 0)
			return -1;
	}
	return 0;
}

/* Pasted text brings characters that look like syntax, or like nothing at all. */
static const char *find_lookalike(const char *piece)
{
	static const char *const curly[] = { "\u2018", "\u2019", "\u201c", "\u201d", "\u201e" };
	AUTO(strings) struct strings words = { 0 };

	if (is_ascii_text(piece))
		return NULL;
	for (size_t i = 0; i < ARRAY_SIZE(curly); i++)
		if (text_starts_with(piece, curly[i]))
			return "a typographic quote";
	for (const char *at = piece; *at; at++)
		if (*at != ' ' && *at != '\t' && line_space(at))
			return "a no-break or invisible space";
	strings_split(&words, piece, "\t");
	VEC_EACH (word, &words) {
		AUTO(string) char *shown = text_escape(*word);

		if (strcmp(shown, *word) != 0)
			return "a control character, or text that is not UTF-8";
	}
	return NULL;
}

/* Between words, every kind of space is a space. The caller frees the result. */
static char *with_plain_spaces(const char *piece)
{
	struct buffer plain = { 0 };

	for (size_t space; *piece; piece += space ? space : 1) {
		space = line_space(piece);
		buffer_append(&plain, space ? " " : piece, 1);
	}
	return buffer_take(&plain);
}

static int add_bare(struct expander *expander, const char *written, bool is_first)
{
	bool is_list = expander->style == EXPAND_WORDS;
	AUTO(string) char *plain = is_list ? with_plain_spaces(written) : NULL;
	const char *piece = plain ? plain : written;
	const char *lookalike = find_lookalike(piece);

	if ((strstr(piece, "/\"") && text_ends_with(piece, "\"")) ||
	    (strstr(piece, "/'") && text_ends_with(piece, "'"))) {
		error_set(expander->error, ERROR_POLICY_SYNTAX,
			  "only a part of the path is quoted: %s", piece);
		return error_hint(expander->error, "put the quotes around all of it");
	}
	if (!lookalike)
		return add_expanded(expander, piece, is_first);
	error_set(expander->error, ERROR_POLICY_SYNTAX, "the value holds %s: %s", lookalike, piece);
	return error_hint(expander->error,
			  "type it again, or put plain quotes (\"...\") around it if it is meant");
}

/* As in a shell, pieces that touch are joined: "$HOME"/'a b'. */
static int add_pieces(struct expander *expander, const char *written)
{
	for (const char *at = written; *at;) {
		bool quoted = is_quote(*at);
		const char *end = quoted ? strchr(at + 1, *at) : at + strcspn(at, "\"'");

		if (!end) {
			error_set(expander->error, ERROR_POLICY_SYNTAX, "a quote is not closed: %s",
				  written);
			return error_hint(expander->error, "end the value with %c", *at);
		}

		AUTO(string) char *piece = xstrndup(at + quoted, (size_t)(end - at) - quoted);

		if (!quoted && expander->style != EXPAND_WORDS && strpbrk(piece, " \t,;")) {
			error_set(expander->error, ERROR_POLICY_SYNTAX,
				  "more follows the closing quote: %s", written);
			return error_hint(expander->error,
					  "quote the whole value; repeat the key for another one");
		}
		if (*at == '\'')
			buffer_append(&expander->text, piece, strlen(piece));
		else if ((quoted ? add_expanded : add_bare)(expander, piece, at == written) < 0)
			return -1;
		at = end + quoted;
	}
	return 0;
}

int expand_value(const char *written, enum expand_style style, const struct policy *policy,
		 struct expansion *expansion, struct error *error)
{
	struct expander expander = { .policy = policy, .style = style, .error = error };
	int result = is_quote(written[0]) || style == EXPAND_WORDS
			     ? add_pieces(&expander, written)
			     : add_bare(&expander, written, true);

	*expansion = (struct expansion){ 0 };
	if (result == 0 && expander.unset)
		expansion->unset = STEAL(expander.unset);
	else if (result == 0)
		expansion->text = buffer_take(&expander.text);
	buffer_cleanup(&expander.text);
	free(expander.unset);
	return result;
}

void expansion_cleanup(struct expansion *expansion)
{
	free(expansion->text);
	free(expansion->unset);
}

int expand_refuse_unset(const char *name, bool may_be_optional, struct error *error)
{
	error_set(error, ERROR_POLICY_VALUE, "the variable %s is not set, or is empty", name);
	return error_hint(error, "set it%s; %s",
			  may_be_optional ? ", or make this \"optional\"" : "", quote_hint);
}

char *expand_quote(const char *text)
{
	struct buffer quoted = { 0 };

	if (!strpbrk(text, "~\"'$#;, \t") && !strstr(text, ":/") && is_ascii_text(text))
		return xstrdup(text);
	if (strchr(text, '\'') && text[0] != '~' && !strpbrk(text, "\"$"))
		return xasprintf("\"%s\"", text);
	buffer_append(&quoted, "'", 1);
	for (; *text; text++)
		buffer_append(&quoted, *text == '\'' ? "'\"'\"'" : text, *text == '\'' ? 5 : 1);
	buffer_append(&quoted, "'", 1);
	return buffer_take(&quoted);
}
