#include "launcher/cli/print.h"

#include <stdio.h>

#include "base/text.h"

static void print_escaped(FILE *stream, const char *prefix, const char *text)
{
	AUTO(string) char *escaped = text_escape(text);

	fprintf(stream, "%s%s\n", prefix, escaped);
}

void print_line(const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	AUTO(string) char *text = xvasprintf(format, arguments);
	va_end(arguments);
	print_escaped(stdout, "", text);
}

void print_notice(const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	AUTO(string) char *text = xvasprintf(format, arguments);
	va_end(arguments);
	print_escaped(stderr, "pinwrap: ", text);
}

void print_aside(const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	AUTO(string) char *text = xvasprintf(format, arguments);
	va_end(arguments);
	print_escaped(stderr, "", text);
}

void print_hint(const char *hint)
{
	print_escaped(stderr, "  hint: ", hint);
}

void print_json(json_t *value)
{
	static bool has_printed;

	if (!has_printed) {
		/* ASCII, so that no control character in a name reaches a terminal. */
		json_dumpf(value, stdout, JSON_INDENT(2) | JSON_ENSURE_ASCII);
		putchar('\n');
	}
	has_printed = true;
	json_decref(value);
}

void print_error(const struct error *error)
{
	VEC_EACH (fault, &error->faults) {
		struct origin origin = { fault->file, fault->line };
		AUTO(string) char *where = error_origin_text(origin);

		print_notice("%s%s%s [%s]", fault->file ? where : "", fault->file ? ": " : "",
			     fault->message, error_code_name(fault->code));
		if (fault->hint)
			print_hint(fault->hint);
	}
}

static void print_flag(const struct flag *flag)
{
	AUTO(string) char *letter = flag->letter ? xasprintf("-%c,", flag->letter) : xstrdup("");
	AUTO(string) char *form = xasprintf("--%s %s", flag->name, flag->value ? flag->value : "");

	printf("  %-3s %-24s %s\n", letter, form, flag->help);
}

static void print_options(const struct command *command)
{
	puts("\nOptions:");
	for (size_t i = 0; i < ARRAY_SIZE(command->flags); i++)
		for (const struct flag *flag = command->flags[i]; flag && flag->name; flag++)
			print_flag(flag);
	print_flag(&(struct flag){ "help", 'h', NULL, "show this help" });
}

void print_help(const struct command *command)
{
	printf("Usage: pinwrap %s [OPTIONS]%s%s\n\n%s.\n", command->name,
	       command->operands ? " " : "", command->operands ? command->operands : "",
	       command->summary);
	if (command->details)
		printf("\n%s", command->details);
	print_options(command);
}

void print_shortcut_help(const char *name, const struct strings *words)
{
	AUTO(strings) struct strings quoted = { 0 };

	VEC_EACH (word, words)
		strings_take(&quoted, text_quote(*word));

	AUTO(string) char *command = strings_join(&quoted, " ");

	print_line("Usage: pinwrap [OPTIONS] %s [ARGUMENTS...]", name);
	puts("\nStands for this, at the top of the repository:\n");
	print_line("pinwrap run -p instructions -p %s -p broker [OPTIONS] -- %s [ARGUMENTS...]",
		   name, command);
	puts("\npinwrap's options come before the name. All that follows it is the command's.");
	print_options(commands_find("run"));
}

void print_overview(const struct strings *shortcuts)
{
	AUTO(string) char *names = strings_join(shortcuts, " ");

	puts("Usage: pinwrap COMMAND [OPTIONS] [ARGUMENTS]\n"
	     "or:    pinwrap [OPTIONS] PROFILE [ARGUMENTS]\n\n"
	     "Runs a command in a bubblewrap sandbox that a short INI policy describes.\n\n"
	     "Commands:");
	for (const struct command *const *command = commands; *command; command++)
		printf("  %-9s %s\n", (*command)->name, (*command)->summary);
	putchar('\n');
	print_line("Profiles that start a command of their own: %s", names);
	puts("\nSee \"pinwrap help NAME\", \"pinwrap --version\", pinwrap(1) and "
	     "pinwrap-policy(5).");
}
