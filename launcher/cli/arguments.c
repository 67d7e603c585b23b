/* Not getopt_long(): it accepts abbreviations, which a later flag would make ambiguous. */
#include "launcher/cli/command.h"

#include <string.h>

#include "base/text.h"
#include "policy/units.h"

static const struct flag help_flag = { "help", 'h', NULL, NULL };

static bool is_named(const struct flag *flag, const char *word)
{
	return word[1] == '-' ? strcmp(word + 2, flag->name) == 0 : word[1] == flag->letter;
}

static const struct flag *find_flag(const struct command *command, const char *word,
				    struct error *error)
{
	struct suggestion suggestion = { .word = word + strspn(word, "-") };

	if (is_named(&help_flag, word))
		return &help_flag;
	for (size_t i = 0; i < ARRAY_SIZE(command->flags); i++) {
		for (const struct flag *flag = command->flags[i]; flag && flag->name; flag++) {
			if (is_named(flag, word))
				return flag;
			text_suggest(&suggestion, flag->name);
		}
	}
	error_set(error, ERROR_USAGE, "%s has no option %s", command->name, word);
	if (suggestion.best && word[1] == '-')
		error_hint(error, "did you mean --%s?", suggestion.best);
	return NULL;
}

/* Returns how many words the flag took. */
static int parse_flag(const struct command *command, char *const *words,
		      struct arguments *arguments, struct error *error)
{
	bool is_long = words[0][1] == '-';
	size_t length = is_long ? strcspn(words[0], "=") : 2;
	AUTO(string) char *word = xstrndup(words[0], length);
	const char *attached = words[0][length] ? words[0] + length + is_long : NULL;
	const struct flag *flag = find_flag(command, word, error);

	if (!flag)
		return -1;
	if (!flag->value && attached)
		return error_set(error, ERROR_USAGE, "%s takes no value", word);

	bool takes_next = flag->value && !attached;

	if (takes_next && !words[1])
		return error_set(error, ERROR_USAGE, "%s needs a value: %s", word, flag->value);
	VEC_PUSH(&arguments->flags, (struct given_flag){ flag, takes_next ? words[1] : attached });
	return 1 + takes_next;
}

static int parse_words(const struct command *command, char *const *words,
		       struct arguments *arguments, struct error *error)
{
	AUTO(error) struct error later = { 0 };
	bool in_options = true;
	int result = 0;

	for (int taken; *words; words += taken) {
		taken = 1;
		if (!in_options || words[0][0] != '-' || words[0][1] == '\0') {
			strings_add(&arguments->operands, *words);
			in_options =
				in_options && !(command->wraps_command &&
						arguments->operands.count > command->min_operands);
		} else if (strcmp(*words, "--") == 0) {
			in_options = false;
		} else {
			arguments->wants_json |= strcmp(*words, "--json") == 0;
			taken = parse_flag(command, words, arguments, result < 0 ? &later : error);
		}
		/* Only the first fault is told, but a --json after it still counts. */
		if (taken < 0) {
			result = -1;
			taken = 1;
		}
	}
	if (result < 0 || arguments_have(arguments, "help"))
		return result;
	if (arguments->operands.count < command->min_operands)
		return error_set(error, ERROR_USAGE, "%s needs %s", command->name,
				 command->operands);
	if (arguments->operands.count > command->max_operands)
		return error_set(error, ERROR_USAGE, "%s has no use for the argument \"%s\"",
				 command->name, arguments->operands.items[command->max_operands]);
	return 0;
}

int arguments_parse(const struct command *command, char *const *words, struct arguments *arguments,
		    struct error *error)
{
	if (parse_words(command, words, arguments, error) < 0)
		return error_hint(error, "see \"pinwrap %s --help\"", command->name);
	return 0;
}

static const struct given_flag *last_given(const struct arguments *arguments, const char *name)
{
	const struct given_flag *last = NULL;

	VEC_EACH (given, &arguments->flags)
		if (strcmp(given->flag->name, name) == 0)
			last = given;
	return last;
}

bool arguments_have(const struct arguments *arguments, const char *name)
{
	return last_given(arguments, name) != NULL;
}

const char *arguments_value(const struct arguments *arguments, const char *name)
{
	const struct given_flag *given = last_given(arguments, name);

	return given ? given->value : NULL;
}

void arguments_values(const struct arguments *arguments, const char *name, struct strings *values)
{
	VEC_EACH (given, &arguments->flags)
		if (strcmp(given->flag->name, name) == 0)
			strings_add(values, given->value);
}

struct unit {
	int (*parse)(const char *text, uint64_t *amount);
	const char *noun;
	const char *examples;
};

static int read_amount(const struct arguments *arguments, const char *name, struct unit unit,
		       uint64_t *amount, struct error *error)
{
	const char *text = arguments_value(arguments, name);

	if (!text || (unit.parse(text, amount) == 0 && *amount > 0))
		return 0;
	error_set(error, ERROR_POLICY_VALUE, "--%s takes a %s above 0, not \"%s\"", name, unit.noun,
		  text);
	return error_hint(error, "such as %s or none", unit.examples);
}

int arguments_time(const struct arguments *arguments, const char *name, uint64_t *nanoseconds,
		   struct error *error)
{
	return read_amount(arguments, name, (struct unit){ units_parse_time, "time", "90s, 10m" },
			   nanoseconds, error);
}

int arguments_size(const struct arguments *arguments, const char *name, uint64_t *bytes,
		   struct error *error)
{
	return read_amount(arguments, name, (struct unit){ units_parse_size, "size", "512M, 2G" },
			   bytes, error);
}

void arguments_cleanup(struct arguments *arguments)
{
	free(arguments->flags.items);
	strings_cleanup(&arguments->operands);
}
