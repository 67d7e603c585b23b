#include "launcher/doctor/trial.h"

#include <poll.h>
#include <signal.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/fd.h"
#include "base/loop.h"
#include "base/process.h"
#include "base/text.h"

enum {
	MAX_OUTPUT = 1 << 20,
	PROGRAM_SECONDS = 20,
	/* Longer than the --timeout of the runs, whose own message says more. */
	SELF_SECONDS = 60,
};

static int open_pipe(int *reader, int *writer)
{
	int ends[2] = { -1, -1 };
	int result = pipe2(ends, O_CLOEXEC);

	*reader = ends[0];
	*writer = ends[1];
	return result;
}

static int start(struct trial *trial, const char *const *words, unsigned seconds,
		 struct error *error)
{
	AUTO(fd) int input = -1;
	AUTO(fd) int output = -1;

	if (open_pipe(&input, &trial->input) < 0 || open_pipe(&trial->output, &output) < 0)
		return error_errno(error, ERROR_IO, "can't make a pipe");
	trial->seconds = seconds;
	trial->deadline = clock_now() + seconds * SECOND;
	/* In a session of its own, it can't take the user's terminal. */
	trial->pid = process_spawn(&(struct process){ .program = words[0],
						      .argv = (char *const *)words,
						      .environment = environ,
						      .streams = { input, output, output },
						      .own_session = true });
	return trial->pid < 0 ? error_errno(error, ERROR_IO, "can't start %s", words[0]) : 0;
}

/* Fails with ETIMEDOUT at the trial's deadline. */
static int await_readable(const struct trial *trial, int fd)
{
	int ready = loop_poll(&(struct pollfd){ .fd = fd, .events = POLLIN }, 1, trial->deadline);

	if (ready == 0)
		errno = ETIMEDOUT;
	return ready > 0 ? 0 : -1;
}

ssize_t trial_read(struct trial *trial)
{
	char chunk[4096];

	if (trial->text.length > MAX_OUTPUT) {
		errno = EFBIG;
		return -1;
	}
	if (await_readable(trial, trial->output) < 0)
		return -1;

	ssize_t length = read(trial->output, chunk, sizeof(chunk));

	if (length > 0)
		buffer_append(&trial->text, chunk, (size_t)length);
	return length;
}

/* At the deadline, kills the program's process group. */
static void reap(struct trial *trial)
{
	AUTO(fd) int process = (int)syscall(SYS_pidfd_open, trial->pid, 0);

	/* Without a pidfd, as on a kernel that is too old, the closed output must do as its end. */
	if (process < 0 ? clock_now() >= trial->deadline : await_readable(trial, process) < 0)
		kill(-trial->pid, SIGKILL);
	trial->status = process_wait(trial->pid);
	trial->pid = 0;
}

static int finish(struct trial *trial, struct error *error)
{
	ssize_t length;
	int result = 0;

	fd_cleanup(&trial->input);
	buffer_append(&trial->text, "", 0);
	while ((length = trial_read(trial)) > 0)
		continue;
	if (length < 0 && errno != ETIMEDOUT)
		result = error_errno(error, ERROR_IO, "can't read a trial's output");
	fd_cleanup(&trial->output);
	reap(trial);
	if (result == 0 && clock_now() >= trial->deadline)
		return error_set(error, ERROR_SANDBOX_UNAVAILABLE,
				 "the trial did not end within %u seconds", trial->seconds);
	return result;
}

int trial_run(struct trial *trial, const char *const *words, struct error *error)
{
	return start(trial, words, PROGRAM_SECONDS, error) < 0 ? -1 : finish(trial, error);
}

int trial_start_self(struct trial *trial, const char *const *arguments, struct error *error)
{
	AUTO(strings) struct strings words = { 0 };

	strings_add(&words, "/proc/self/exe");
	while (*arguments)
		strings_add(&words, *arguments++);
	return start(trial, (const char *const *)words.items, SELF_SECONDS, error);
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
		reap(trial);
	buffer_cleanup(&trial->text);
}
