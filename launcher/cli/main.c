#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "launcher/cli/command.h"
#include "launcher/cli/libraries.h"
#include "launcher/cli/print.h"
#include "launcher/cli/shortcut.h"
#include "launcher/launch/capabilities.h"
#include "launcher/report/outcome.h"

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

/* `name` is NULL for pinwrap as a whole. */
static int show_help(const char *name, struct error *error)
{
	AUTO(strings) struct strings words = { 0 };

	if (!name) {
		shortcut_names(&words);
		print_overview(&words);
	} else if (commands_find(name)) {
		print_help(commands_find(name));
	} else if (shortcut_check(name, error) == 0) {
		shortcut_command(name, &words);
		print_shortcut_help(name, &words);
	} else {
		return -1;
	}
	return 0;
}

/* `run_words` holds what a profile's name stands for, which `arguments` then points into. */
static int dispatch(char *const *words, struct strings *run_words, const struct command **command,
		    struct arguments *arguments, struct error *error)
{
	if (!words[0]) {
		error_set(error, ERROR_USAGE, "no command given");
		return error_hint(error,
				  "try \"pinwrap run make test\", or see \"pinwrap --help\"");
	}
	if (strcmp(words[0], "--version") == 0) {
		print_line("pinwrap %s", PINWRAP_VERSION);
		return 0;
	}
	if (is_help(words[0]))
		return show_help(words[1], error);
	*command = commands_find(words[0]);
	if (*command)
		return run_command(*command, words + 1, arguments, error);
	if (shortcut_expand(words, run_words, error) < 0)
		return -1;
	*command = commands_find("run");
	return run_command(*command, run_words->items, arguments, error);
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
	AUTO(strings) struct strings run_words = { 0 };
	AUTO(arguments) struct arguments arguments = { 0 };
	const struct command *command = NULL;
	int status = dispatch(argv + (argc > 0), &run_words, &command, &arguments, &error);

	if (status < 0 && arguments.wants_json)
		print_failure_as_json(&error);
	if (fflush(stdout) != 0 || ferror(stdout))
		status = error_errno(&error, ERROR_IO, "can't write to standard output");
	if (status >= 0)
		return status;
	print_error(&error);
	if (command && command->wraps_command)
		return EXIT_FAILED;
	return error.faults.items[0].code == ERROR_USAGE ? EXIT_USAGE : EXIT_NO;
}
