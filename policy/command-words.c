#include "policy/command-words.h"

#include <string.h>

/* Before any variable is expanded, so that a value with a space in it stays one word. */
static void split(const char *written, struct strings *words)
{
	for (const char *at = written; *(at += strspn(at, " \t"));) {
		const char *start = at;

		for (char quote = 0; *at && (quote || !strchr(" \t", *at)); at++) {
			if (*at == quote)
				quote = 0;
			else if (!quote && strchr("\"'", *at))
				quote = *at;
		}
		strings_take(words, xstrndup(start, (size_t)(at - start)));
	}
}

/* Returns 0 for an optional line that names a variable that is not set. */
static int expand(const struct value_context *context, struct strings *words)
{
	AUTO(strings) struct strings written = { 0 };

	split(context->statement->value, &written);
	VEC_EACH (word, &written) {
		AUTO(string) char *text = NULL;

		if (value_expand_part(context, *word, EXPAND_WORDS, &text) < 0)
			return -1;
		if (!text)
			return 0;
		if (!text[0]) {
			error_set(context->error, ERROR_POLICY_VALUE,
				  "a word of the command can't be empty");
			return error_hint(context->error, "leave it out, or start a script");
		}
		strings_take(words, STEAL(text));
	}
	return 1;
}

int command_words_apply(const struct value_context *context)
{
	struct rules *command = &context->policy->command;
	AUTO(strings) struct strings words = { 0 };
	int result = expand(context, &words);

	if (result <= 0)
		return result;
	if (words.count == 0 ||
	    (command->count > 0 && command->items[0].from.layer != context->from.layer))
		rules_cleanup(command);
	if (command->count + words.count > POLICY_MAX_RULES) {
		error_set(context->error, ERROR_LIMIT_EXCEEDED,
			  "the command has more than %d words", POLICY_MAX_RULES);
		return error_hint(context->error, "start a script instead");
	}
	VEC_EACH (word, &words)
		VEC_PUSH(command, (struct rule){ .text = xstrdup(*word), .from = context->from });
	return 0;
}
