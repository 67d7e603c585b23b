#include "policy/pattern.h"

#include <fnmatch.h>
#include <string.h>

#include "base/path.h"
#include "base/text.h"

static const char special[] = "*?[\\";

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
	strings_split(&parts, text, "/");
	if (parts.count == 1 && text[0] != '/' && strcmp(parts.items[0], ".") != 0)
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
