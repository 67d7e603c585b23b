#include "launcher/cli/selection-flags.h"

#include <string.h>

#include "base/text.h"
#include "launcher/cli/drafts.h"
#include "launcher/cli/print.h"

const struct flag selection_flags[] = {
	{ "exclude", 0, "PATTERN", "leave out what matches, as in .gitignore; repeatable" },
	{ "no-ignored", 0, NULL, "leave out what git ignores, by the real tree's rules" },
	{ "merge", 0, NULL, "merge a file that the workspace has changed too" },
	{ 0 },
};

static int read_selection(const struct arguments *arguments, struct selection *selection,
			  struct error *error)
{
	AUTO(strings) struct strings patterns = { 0 };

	for (size_t i = 1; i < arguments->operands.count; i++)
		strings_add(&selection->paths, arguments->operands.items[i]);
	selection->omits_ignored = arguments_have(arguments, "no-ignored");
	arguments_values(arguments, "exclude", &patterns);
	VEC_EACH (text, &patterns) {
		AUTO(error) struct error malformed = { 0 };
		struct pattern *pattern = VEC_PUSH(&selection->exclude, (struct pattern){ 0 });

		if (pattern_compile(*text, pattern, &malformed) < 0)
			return error_set(error, ERROR_USAGE, "--exclude: %s",
					 malformed.faults.items[0].message);
	}
	return 0;
}

int selection_flags_load(const struct arguments *arguments, bool only_reads, struct draft **draft,
			 struct changes *changes, struct error *error)
{
	AUTO(selection) struct selection selection = { 0 };

	if (read_selection(arguments, &selection, error) < 0)
		return -1;
	drafts_recover();
	if (review_open(arguments->operands.items[0], only_reads, draft, error) < 0 ||
	    review_load(*draft, &selection, arguments_have(arguments, "merge"), changes, error) < 0)
		return -1;
	if (changes->baselines.why_unmarked)
		print_notice("warning: %s", changes->baselines.why_unmarked);
	return 0;
}

static bool is_selection_flag(const struct flag *given)
{
	for (const struct flag *flag = selection_flags; flag->name; flag++)
		if (flag == given)
			return true;
	return false;
}

int selection_flags_refuse(const struct arguments *arguments, const char *const *others,
			   struct error *error)
{
	if (arguments->operands.count > 1) {
		error_set(error, ERROR_USAGE,
			  "--branch takes commits whole, and has no use for \"%s\"",
			  arguments->operands.items[1]);
		return error_hint(error, "only apply's --branch takes a name");
	}
	VEC_EACH (given, &arguments->flags) {
		bool is_other = false;

		for (const char *const *name = others; *name; name++)
			is_other |= strcmp(*name, given->flag->name) == 0;
		if (is_other || is_selection_flag(given->flag))
			return error_set(error, ERROR_USAGE, "--branch and --%s don't go together",
					 given->flag->name);
	}
	return 0;
}

char *selection_flags_text(const struct arguments *arguments)
{
	struct buffer text = { 0 };

	VEC_EACH (given, &arguments->flags) {
		AUTO(string) char *value = given->value ? text_quote(given->value) : NULL;

		if (is_selection_flag(given->flag))
			buffer_printf(&text, " --%s%s%s", given->flag->name, value ? " " : "",
				      value ? value : "");
	}
	for (size_t i = 1; i < arguments->operands.count; i++) {
		const char *path = arguments->operands.items[i];
		AUTO(string) char *plain = xasprintf("%s%s", path[0] == '-' ? "./" : "", path);
		AUTO(string) char *word = text_quote(plain);

		buffer_printf(&text, " %s", word);
	}
	return buffer_take(&text);
}
