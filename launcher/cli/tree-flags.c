#include "launcher/cli/tree-flags.h"

#include <string.h>

#include "launcher/cli/print.h"
#include "launcher/tree/manifest.h"
#include "policy/profile.h"
#include "policy/units.h"

const struct flag tree_flags[] = {
	{ "only", 0, "PATH", "take only this path of the tree; repeatable" },
	{ "exclude", 0, "PATTERN", "leave out what matches, as in .gitignore; repeatable" },
	{ "exclude-secrets", 0, NULL, "leave out what the profile \"secrets\" hides" },
	{ "max-entries", 0, "COUNT", "refuse a tree with more entries (1000000)" },
	{ "max-file-size", 0, "SIZE", "refuse a larger file (none)" },
	{ "max-size", 0, "SIZE", "refuse more bytes in all (16G)" },
	{ 0 },
};

static int parse_limit(const char *text, int (*parse)(const char *, uint64_t *), uint64_t *limit,
		       const char *examples, struct error *error)
{
	if (parse(text, limit) == 0)
		return 0;
	error_set(error, ERROR_USAGE, "\"%s\" is not a limit", text);
	return error_hint(error, "write %s, or none", examples);
}

static int exclude_secrets(struct criteria *criteria, struct error *error)
{
	AUTO(strings) struct strings patterns = { 0 };

	profile_secrets(&patterns);
	VEC_EACH (pattern, &patterns)
		if (criteria_add_exclusion(criteria, *pattern, error) < 0)
			return -1;
	return 0;
}

static int exclude(struct criteria *criteria, const char *pattern, struct error *error)
{
	/* Its code and hint would be those of a policy. */
	AUTO(error) struct error refusal = { 0 };

	if (criteria_add_exclusion(criteria, pattern, &refusal) == 0)
		return 0;
	error_set(error, ERROR_USAGE, "%s", refusal.faults.items[0].message);
	return error_hint(error, "write a pattern as in .gitignore, without \"!\" and \"..\"");
}

static int apply_flag(const char *name, const char *value, struct criteria *criteria,
		      struct error *error)
{
	if (strcmp(name, "only") == 0)
		return criteria_add_path(&criteria->only, value, ERROR_USAGE, error);
	if (strcmp(name, "links-under") == 0)
		return criteria_add_path(&criteria->links_under, value, ERROR_USAGE, error);
	if (strcmp(name, "keep-links") == 0)
		criteria->any_link = true;
	if (strcmp(name, "exclude") == 0)
		return exclude(criteria, value, error);
	if (strcmp(name, "exclude-secrets") == 0)
		return exclude_secrets(criteria, error);
	if (strcmp(name, "max-entries") == 0)
		return parse_limit(value, units_parse_count, &criteria->max_entries, "a number",
				   error);
	if (strcmp(name, "max-file-size") == 0)
		return parse_limit(value, units_parse_size, &criteria->max_file_size, "512M, 2G",
				   error);
	if (strcmp(name, "max-size") == 0)
		return parse_limit(value, units_parse_size, &criteria->max_size, "512M, 2G", error);
	return 0;
}

int tree_flags_criteria(const struct arguments *arguments, struct criteria *criteria,
			struct error *error)
{
	VEC_EACH (given, &arguments->flags) {
		if (apply_flag(given->flag->name, given->value, criteria, error) == 0)
			continue;

		AUTO(string) char *flag = xasprintf("--%s", given->flag->name);

		return error_at(error, (struct origin){ .file = flag });
	}
	return 0;
}

int tree_flags_digest(const struct arguments *arguments, char **digest, struct error *error)
{
	const char *text = arguments_value(arguments, "digest");

	*digest = text ? units_parse_digest(text) : NULL;
	if (*digest || !text)
		return 0;
	error_set(error, ERROR_USAGE, "\"%s\" is not a digest", text);
	return error_hint(error, "write sha256: or tree-sha256: and 64 hexadecimal digits, "
				 "as \"pinwrap digest\" prints them");
}

void tree_flags_print(const struct arguments *arguments, const struct listing *listing)
{
	AUTO(string) char *digest = manifest_digest(listing);

	if (!arguments_have(arguments, "json")) {
		print_line("%s", digest);
		return;
	}
	print_json(json_pack("{ss ss sI sI}", "digest", digest, "type",
			     S_ISDIR(listing->top->mode) ? "tree" : "file", "entries",
			     (json_int_t)listing->count, "bytes", (json_int_t)listing->bytes));
}
