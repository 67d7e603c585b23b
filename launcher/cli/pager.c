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

static void add_visibly(struct buffer *shown, const char *line, size_t length)
{
	for (const char *end = line + length; line < end;) {
		size_t span = strcspn(line, "\t\n");
		AUTO(string) char *piece = xstrndup(line, span);
		AUTO(string) char *escaped = text_escape(piece);

		buffer_append(shown, escaped, strlen(escaped));
		line += span;
		if (line < end && *line != '\n')
			buffer_printf(shown, "%s", *line == '\t' ? "\t" : "\\x00");
		line++;
	}
}

static int render(int patch, struct buffer *shown)
{
	AUTO(stream) FILE *lines = fdopen(fd_reopen(patch, O_RDONLY), "r");
	AUTO(string) char *line = NULL;
	const char *plain = getenv("NO_COLOR");
	const char *terminal = getenv("TERM");
	bool coloured = !(plain && *plain) && terminal && strcmp(terminal, "dumb") != 0;
	bool in_hunk = false;
	size_t capacity = 0;
	ssize_t length;

	if (!lines)
		return -1;
	while ((length = getline(&line, &capacity, lines)) > 0) {
		const char *colour = coloured ? colour_of(line, &in_hunk) : NULL;

		if (colour)
			buffer_printf(shown, "\033[%sm", colour);
		add_visibly(shown, line, (size_t)length);
		buffer_printf(shown, "%s\n", colour ? "\033[m" : "");
	}
	return feof(lines) ? 0 : -1;
}

/* Returns whether a pager ran. $PAGER is the user's own command line, so a shell reads it. */
static bool page(const struct buffer *shown, const char *path)
{
	const char *chosen = getenv("PINWRAP_PAGER") ? getenv("PINWRAP_PAGER") : getenv("PAGER");
	AUTO(string)
	char *script = xstrdup(chosen ? chosen : "command -v less >/dev/null || exit 127; less");
	AUTO(fd) int input = fd_from_bytes(shown->data, shown->length);

	if (!*script || input < 0)
		return false;
	setenv("PATH", path, true);
	setenv("LESS", "FRX", false);
	/* Ctrl-C is the pager's to handle. */
	signal(SIGINT, SIG_IGN);

	pid_t pid = process_spawn(&(struct process){
		.program = "/bin/sh",
		.argv = (char *[]){ "sh", "-c", script, NULL },
		.environment = environ,
		.streams = { input, STDOUT_FILENO, STDERR_FILENO },
	});
	int status = pid < 0 ? -1 : process_wait(pid);

	signal(SIGINT, SIG_DFL);
	return status >= 0 && !(WIFEXITED(status) && WEXITSTATUS(status) == SHELL_NOT_FOUND);
}

int pager_show(int patch, const char *path, struct error *error)
{
	AUTO(buffer) struct buffer shown = { 0 };

	if (render(patch, &shown) < 0)
		return error_errno(error, ERROR_IO, "can't read the patch");
	if (shown.length > 0 && !page(&shown, path))
		fwrite(shown.data, 1, shown.length, stdout);
	return 0;
}
