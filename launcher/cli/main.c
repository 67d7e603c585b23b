#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "base/text.h"
#include "launcher/cli/command.h"
#include "launcher/cli/libraries.h"
#include "launcher/cli/print.h"
#include "launcher/launch/capabilities.h"

/* What the caller left behind must not change how pinwrap works, or reach a child. */
static int settle_inheritance(struct error *error)
{
	if (capabilities_refuse_privilege(error) < 0 || capabilities_drop(error) < 0)
		return -1;
	signal(SIGCHLD, SIG_DFL);
	/* A closed standard stream would be taken by the next file that is opened. */
	for (int fd = 0; fd < 3; fd++)
		if (fcntl(fd, F_GETFD) < 0 && open("/dev/null", O_RDWR) != fd)
			return error_errno(error, ERROR_IO, "can't open /dev/null");
	if (close_range(3, ~0U, CLOSE_RANGE_CLOEXEC) < 0) {
		error_errno(error, ERROR_SANDBOX_UNAVAILABLE, "can't close inherited descriptors");
		return error_hint(error, "pinwrap needs Linux 5.11 or later");
	}
	return 0;
}

static const struct command *find_command(const char *name, struct error *error)
{
	struct suggestion suggestion = { .word = name };

	for (const struct command *const *command = commands; *command; command++) {
		if (strcmp((*command)->name, name) == 0)
			return *command;
		text_suggest(&suggestion, (*command)->name);
	}
	error_set(error, ERROR_USAGE, "\"%s\" is not a pinwrap command", name);
	if (suggestion.best)
		error_hint(error, "did you mean \"%s\"?", suggestion.best);
	error_hint(error, "\"pinwrap run COMMAND\" runs a program; see \"pinwrap --help\"");
	return NULL;
}

static int run_command(const struct command *command, char *const *words,
		       struct arguments *arguments, struct error *error)
{
	int settled = settle_inheritance(error);

	/* Parsed in any case, to know the form in which to fail. */
	if (arguments_parse(command, words, arguments, error) < 0 || settled < 0)
		return -1;
	if (arguments_have(arguments, "help")) {
		print_help(command);
		return 0;
	}
	if (!command->wraps_command && !command->defers_libraries && libraries_load(error) < 0)
		return -1;
	return command->run(arguments, error);
}

static bool is_help(const char *word)
{
	return strcmp(word, "--help") == 0 || strcmp(word, "-h") == 0 || strcmp(word, "help") == 0;
}

static int dispatch(char *const *words, const struct command **command, struct arguments *arguments,
		    struct error *error)
{
	static char *const help[] = { "--help", NULL };

	if (!words[0]) {
		error_set(error, ERROR_USAGE, "no command given");
		return error_hint(error,
				  "try \"pinwrap run make test\", or see \"pinwrap --help\"");
	}
	if (strcmp(words[0], "--version") == 0) {
		print_line("pinwrap %s", PINWRAP_VERSION);
		return 0;
	}
	if (is_help(words[0]) && !words[1]) {
		print_overview();
		return 0;
	}
	*command = find_command(is_help(words[0]) ? words[1] : words[0], error);
	if (!*command)
		return -1;
	return run_command(*command, is_help(words[0]) ? help : words + 1, arguments, error);
}

static void print_failure_as_json(const struct error *error)
{
	AUTO(error) struct error unloadable = { 0 };

	if (libraries_load(&unloadable) == 0)
		print_json(json_add_faults(json_object(), error));
}

int main(int argc, char **argv)
{
	AUTO(error) struct error error = { 0 };
	AUTO(arguments) struct arguments arguments = { 0 };
	const struct command *command = NULL;
	int status = dispatch(argv + (argc > 0), &command, &arguments, &error);

	if (status < 0 && arguments.wants_json)
		print_failure_as_json(&error);
	if (fflush(stdout) != 0 || ferror(stdout))
		status = error_errno(&error, ERROR_IO, "can't write to standard output");
	if (status >= 0)
		return status;
	print_error(&error);
	if (command && command->wraps_command)
		return EXIT_REFUSED;
	return error.faults.items[0].code == ERROR_USAGE ? EXIT_USAGE : EXIT_NO;
}
