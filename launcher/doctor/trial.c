#include "launcher/doctor/trial.h"

#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/fd.h"
#include "base/process.h"
#include "base/text.h"

enum {
	MAX_OUTPUT = 1 << 20
};

static int open_pipe(int *reader, int *writer)
{
	int ends[2] = { -1, -1 };
	int result = pipe2(ends, O_CLOEXEC);

	*reader = ends[0];
	*writer = ends[1];
	return result;
}

static int start(struct trial *trial, const char *const *words, struct error *error)
{
	AUTO(fd) int input = -1;
	AUTO(fd) int output = -1;

	if (open_pipe(&input, &trial->input) < 0 || open_pipe(&trial->output, &output) < 0)
		return error_errno(error, ERROR_IO, "can't make a pipe");
	/* In a session of its own, it can't take the user's terminal. */
	trial->pid = process_spawn(&(struct process){ .program = words[0],
						      .argv = (char *const *)words,
						      .environment = environ,
						      .streams = { input, output, output },
						      .own_session = true });
	return trial->pid < 0 ? error_errno(error, ERROR_IO, "can't start %s", words[0]) : 0;
}

static int finish(struct trial *trial, struct error *error)
{
	int result = 0;

	fd_cleanup(&trial->input);
	buffer_append(&trial->text, "", 0);
	if (fd_read_all(trial->output, MAX_OUTPUT, &trial->text) < 0)
		result = error_errno(error, ERROR_IO, "can't read a trial's output");
	fd_cleanup(&trial->output);
	trial->status = process_wait(trial->pid);
	trial->pid = 0;
	return result;
}

int trial_run(struct trial *trial, const char *const *words, struct error *error)
{
	return start(trial, words, error) < 0 ? -1 : finish(trial, error);
}

int trial_start_self(struct trial *trial, const char *const *arguments, struct error *error)
{
	AUTO(strings) struct strings words = { 0 };

	strings_add(&words, "/proc/self/exe");
	while (*arguments)
		strings_add(&words, *arguments++);
	return start(trial, (const char *const *)words.items, error);
}

/* The first "pinwrap: MESSAGE [CODE]" and its hint, less the code and the place of the flag. */
static bool adopt_fault(const struct strings *lines, struct error *error)
{
	static const char start[] = "pinwrap: ", flag[] = "--set: ", hint[] = "  hint: ";

	VEC_EACH (line, lines) {
		const char *message = *line, *code = strrchr(*line, '[');

		if (!text_starts_with(message, start) || !code || !text_ends_with(message, "]"))
			continue;
		message += strlen(start);
		message += text_starts_with(message, flag) ? strlen(flag) : 0;
		error_set(error, ERROR_SANDBOX_UNAVAILABLE, "%.*s", (int)(code - 1 - message),
			  message);
		/* A hint to ask the doctor would send the user round in a circle. */
		if (line[1] && text_starts_with(line[1], hint) &&
		    !strstr(line[1], "pinwrap doctor"))
			error_hint(error, "%s", line[1] + strlen(hint));
		return true;
	}
	return false;
}

int trial_finish_self(struct trial *trial, struct error *error)
{
	AUTO(strings) struct strings lines = { 0 };

	if (finish(trial, error) < 0)
		return -1;
	if (trial->status == 0)
		return 0;
	strings_split(&lines, trial->text.data, "\n");
	if (adopt_fault(&lines, error))
		return -1;
	return error_set(error, ERROR_SANDBOX_UNAVAILABLE, "the trial ended with status %d%s%s",
			 WIFEXITED(trial->status) ? WEXITSTATUS(trial->status)
						  : 128 + WTERMSIG(trial->status),
			 lines.count ? ": " : "", lines.count ? lines.items[0] : "");
}

int trial_run_self(const char *const *arguments, struct error *error)
{
	AUTO(trial) struct trial trial = TRIAL_EMPTY;

	if (trial_start_self(&trial, arguments, error) < 0)
		return -1;
	return trial_finish_self(&trial, error);
}

void trial_cleanup(struct trial *trial)
{
	fd_cleanup(&trial->input);
	fd_cleanup(&trial->output);
	if (trial->pid > 0)
		process_wait(trial->pid);
	buffer_cleanup(&trial->text);
}
