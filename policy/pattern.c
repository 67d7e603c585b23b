#include "policy/pattern.h"

#include <ctype.h>
#include <fnmatch.h>
#include <string.h>

#include "base/path.h"
#include "base/text.h"

static const char special[] = "*?[\\";

/* These mean nothing in a pattern, but foreign.h takes them for signs of another syntax. */
static const char suspect[] = " ,;|:{}()^$~+\"'`";

/* Messages show odd bytes as \xNN, and a pattern that is pasted from one must work. */
static char *decode_bytes(const char *text)
{
	struct buffer decoded = { 0 };

	for (size_t length; *text; text += length) {
		bool is_byte = text_starts_with(text, "\\x") && isxdigit((unsigned char)text[2]) &&
			       isxdigit((unsigned char)text[3]);
		unsigned char byte =
			is_byte ? (unsigned char)strtoul((char[]){ text[2], text[3], 0 }, NULL, 16)
				: 0;

		length = text[0] == '\\' && text[1] ? 2 : 1;
		if (byte && (byte < ' ' || byte > '~')) {
			buffer_append(&decoded, &byte, 1);
			length = 4;
		} else {
			buffer_append(&decoded, text, length);
		}
	}
	return buffer_take(&decoded);
}

static bool has_wildcard(const char *text)
{
	for (; *text; text += text[0] == '\\' && text[1] ? 2 : 1)
		if (strchr("*?[", *text))
			return true;
	return false;
}

static bool ends_in_any_depth(const struct pattern *pattern)
{
	const struct strings *parts = &pattern->parts;

	return parts->count > 0 && pattern_part_is_any_depth(parts->items[parts->count - 1]);
}

bool pattern_is_meant(const char *text)
{
	return strpbrk(text, "*?[") != NULL;
}

int pattern_compile(const char *text, struct pattern *pattern, struct error *error)
{
	AUTO(strings) struct strings parts = { 0 };

	*pattern = (struct pattern){ 0 };
	if (text[0] == '!') {
		error_set(error, ERROR_POLICY_VALUE, "a pattern can't be negated: %s", text);
		return error_hint(error, "\"show\" cancels \"hide\"; \\! starts a name with '!'");
	}
	if (path_has_dotdot(text)) {
		error_set(error, ERROR_PATH_OUTSIDE_WORKSPACE, "a pattern can't hold \"..\": %s",
			  text);
		error_path(error, text);
		return error_hint(error, "name a path inside the tree; [mounts] takes the others");
	}

	AUTO(string) char *decoded = strchr(text, '\\') ? decode_bytes(text) : NULL;

	strings_split(&parts, decoded ? decoded : text, "/");
	pattern->is_bare = parts.count == 1 && text[0] != '/' && strcmp(parts.items[0], ".") != 0 &&
			   !pattern_part_is_any_depth(parts.items[0]);
	if (pattern->is_bare)
		strings_add(&pattern->parts, "**");
	VEC_EACH (part, &parts)
		if (strcmp(*part, ".") != 0 &&
		    !(pattern_part_is_any_depth(*part) && ends_in_any_depth(pattern)))
			strings_add(&pattern->parts, *part);
	if (pattern->parts.count == 0) {
		error_set(error, ERROR_POLICY_VALUE, "the pattern \"%s\" names the whole tree",
			  text);
		return error_hint(error, "name a path in it; \"mode = ro\" protects all of it");
	}
	/* A final "**" is everything inside, not the directory itself. */
	if (ends_in_any_depth(pattern))
		strings_add(&pattern->parts, "*");
	pattern->directory_only = text_ends_with(text, "/");
	pattern->has_wildcard = has_wildcard(text);
	return 0;
}

void pattern_cleanup(struct pattern *pattern)
{
	strings_cleanup(&pattern->parts);
}

char *pattern_literal(const char *path)
{
	AUTO(buffer) struct buffer pattern = { 0 };

	buffer_printf(&pattern, "%s", path[0] == '/' || text_starts_with(path, "./") ? "" : "./");
	for (; *path; path++) {
		if (strchr(special, *path) || strchr(suspect, *path))
			buffer_append(&pattern, "\\", 1);
		buffer_append(&pattern, path, 1);
	}
	return text_escape(pattern.data);
}

char *pattern_disarm(const char *text)
{
	struct buffer pattern = { 0 };

	for (size_t length; *text; text += length) {
		length = text[0] == '\\' && text[1] ? 2 : 1;
		if (strchr(suspect, *text))
			buffer_append(&pattern, "\\", 1);
		buffer_append(&pattern, text, length);
	}

	AUTO(string) char *raw = buffer_take(&pattern);

	return text_escape(raw);
}

char *pattern_path(const struct pattern *pattern)
{
	struct buffer path = { 0 };

	for (size_t i = pattern->is_bare; i < pattern->parts.count; i++) {
		if (path.length > 0)
			buffer_append(&path, "/", 1);
		for (const char *at = pattern->parts.items[i]; *at; at++) {
			at += at[0] == '\\' && at[1];
			buffer_append(&path, at, 1);
		}
	}
	return buffer_take(&path);
}

bool pattern_part_is_wild(const char *part)
{
	return strpbrk(part, special) != NULL;
}

bool pattern_part_matches(const char *part, const char *name)
{
	/* A scan asks this of every name, and most differ in their first byte or their ending. */
	if (part[0] != name[0] && !strchr(special, part[0]))
		return false;
	if (part[0] == '*' && !pattern_part_is_wild(part + 1))
		return text_ends_with(name, part + 1);
	return strcmp(part, name) == 0 || fnmatch(part, name, 0) == 0;
}

bool pattern_matches(const struct pattern *pattern, const char *path, bool is_directory)
{
	char *const *parts = pattern->parts.items;
	size_t count = pattern->parts.count;

	if ((pattern->directory_only && !is_directory) ||
	    !pattern_part_matches(parts[count - 1], path_name(path)))
		return false;

	AUTO(strings) struct strings names = { 0 };
	size_t part = 0;
	/* Only the latest "**" ever needs to take more, which keeps the time quadratic at worst. */
	size_t retry_part = 0;
	size_t retry_name = 0;

	strings_split(&names, path, "/");
	for (size_t name = 0; name < names.count;) {
		if (part < count && pattern_part_is_any_depth(parts[part])) {
			retry_part = ++part;
			retry_name = name;
		} else if (part < count && pattern_part_matches(parts[part], names.items[name])) {
			part++;
			name++;
		} else if (retry_part > 0) {
			part = retry_part;
			name = ++retry_name;
		} else {
			return false;
		}
	}
	return part == count;
}

bool pattern_may_match_below(const struct pattern *pattern, const char *path)
{
	AUTO(strings) struct strings names = { 0 };

	strings_split(&names, path, "/");
	for (size_t i = 0; i < pattern->parts.count; i++) {
		if (i == names.count || pattern_part_is_any_depth(pattern->parts.items[i]))
			return true;
		if (!pattern_part_matches(pattern->parts.items[i], names.items[i]))
			return false;
	}
	return false;
}
