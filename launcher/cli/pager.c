#include "launcher/cli/pager.h"

#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/fd.h"
#include "base/process.h"
#include "base/text.h"

enum {
	SHELL_NOT_FOUND = 127
};

DEFINE_AUTO(stream, FILE *, fclose)

/* Inside a hunk, "+++" and "---" are content like any other line. */
static const char *colour_of(const char *line, bool *in_hunk)
{
	if (text_starts_with(line, "diff --git ") || line[0] == '#')
		*in_hunk = false;
	if (text_starts_with(line, "@@")) {
		*in_hunk = true;
		return "36";
	}
	if (*in_hunk)
		return line[0] == '+' ? "32" : line[0] == '-' ? "31" : NULL;
	return line[0] == '#' ? "33" : line[0] == ' ' || line[1] == '\t' ? NULL : "1";
}

static void write_visibly(FILE *out, const char *line, size_t length)
{
	for (const char *end = line + length; line < end;) {
		size_t span = strcspn(line, "\t\n");
		AUTO(string) char *piece = xstrndup(line, span);
		AUTO(string) char *escaped = text_escape(piece);

		fputs(escaped, out);
		line += span;
		if (line < end && *line != '\n')
			fputs(*line == '\t' ? "\t" : "\\x00", out);
		line++;
	}
}

/* Stops, without a fault, once `out` takes no more: a pager may quit early. */
static int render(int patch, FILE *out, struct error *error)
{
	AUTO(stream) FILE *lines = fdopen(fd_reopen(patch, O_RDONLY), "r");
	AUTO(string) char *line = NULL;
	const char *plain = getenv("NO_COLOR");
	const char *terminal = getenv("TERM");
	bool coloured = !(plain && *plain) && terminal && strcmp(terminal, "dumb") != 0;
	bool in_hunk = false;
	size_t capacity = 0;
	ssize_t length;

	while (lines && !ferror(out) && (length = getline(&line, &capacity, lines)) > 0) {
		const char *colour = coloured ? colour_of(line, &in_hunk) : NULL;

		if (colour)
			fprintf(out, "\033[%sm", colour);
		write_visibly(out, line, (size_t)length);
		fputs(colour ? "\033[m\n" : "\n", out);
	}
	if (!lines || !(feof(lines) || ferror(out)))
		return error_errno(error, ERROR_IO, "can't read the patch");
	return 0;
}

/* $PAGER is the user's own command line, so a shell reads it. Takes over `input`. */
static pid_t start_pager(const char *command, const char *path, int input)
{
	AUTO(fd) int owned = input;
	AUTO(string) char *script = xstrdup(command);

	setenv("PATH", path, true);
	setenv("LESS", "FRX", false);
	return process_spawn(&(struct process){
		.program = "/bin/sh",
		.argv = (char *[]){ "sh", "-c", script, NULL },
		.environment = environ,
		.streams = { owned, STDOUT_FILENO, STDERR_FILENO },
	});
}

/* Returns 1, or 0 if there is no such pager. */
static int page(int patch, const char *command, const char *path, struct error *error)
{
	int ends[2];

	if (pipe2(ends, O_CLOEXEC) < 0)
		return error_errno(error, ERROR_IO, "can't make a pipe for the pager");

	FILE *out = fdopen(ends[1], "w");

	if (!out)
		memory_exhausted();

	/* Ctrl-C is the pager's to handle. */
	sighandler_t on_interrupt = signal(SIGINT, SIG_IGN);
	sighandler_t on_broken_pipe = signal(SIGPIPE, SIG_IGN);
	pid_t pid = start_pager(command, path, ends[0]);
	int result = render(patch, out, error);

	fclose(out);

	int status = pid < 0 ? -1 : process_wait(pid);

	signal(SIGPIPE, on_broken_pipe);
	signal(SIGINT, on_interrupt);
	if (result < 0)
		return -1;
	return status >= 0 && !(WIFEXITED(status) && WEXITSTATUS(status) == SHELL_NOT_FOUND);
}

int pager_show(int patch, const char *path, struct error *error)
{
	const char *command = getenv("PINWRAP_PAGER") ? getenv("PINWRAP_PAGER") : getenv("PAGER");

	if (lseek(patch, 0, SEEK_END) == 0)
		return 0;
	if (!command)
		command = "command -v less >/dev/null || exit 127; less";

	int paged = *command ? page(patch, command, path, error) : 0;

	if (paged != 0)
		return paged < 0 ? -1 : 0;
	return render(patch, stdout, error);
}
