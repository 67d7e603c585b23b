#include "launcher/exec/host-pid.h"

#include <ctype.h>
#include <errno.h>
#include <limits.h>
#include <signal.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/socket.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/fd.h"
#include "base/text.h"

enum {
	FIRST_MESSAGE_PATIENCE_MS = 500,
	PEEK_SIZE = 65536,
};

/* The live process whose number `text` starts with, or 0. The sandbox has a process 1 too. */
static pid_t live_process(const char *text, char **end)
{
	long number = strtol(text, end, 10);

	if (!isdigit((unsigned char)*text) || number <= 1 || number > INT_MAX)
		return 0;
	return kill((pid_t)number, 0) == 0 || errno == EPERM ? (pid_t)number : 0;
}

/* As --pid, --hostPID, --parent-pid and --clientProcessId do. */
static bool takes_pid(const char *option)
{
	AUTO(string) char *lower = text_lower(option);

	return text_ends_with(lower, "pid") || text_ends_with(lower, "processid") ||
	       text_ends_with(lower, "process-id");
}

/* `argument` is in an argv, so that a next one, or NULL, follows it. */
static char *check_option(char *const *argument)
{
	size_t length = strcspn(*argument, "=");
	AUTO(string) char *option = xstrndup(*argument, length);
	const char *value = (*argument)[length] ? *argument + length + 1 : argument[1];
	char *end;
	pid_t pid = value && takes_pid(option) ? live_process(value, &end) : 0;

	if (!pid || *end)
		return NULL;
	return xasprintf(
		"the command can't see the host's process %d, and may take it for ended; write %s%c1, a process that lasts as long as the sandbox",
		pid, option, (*argument)[length] ? '=' : ' ');
}

/* Copies what waits on standard input, if that is a socket or a pipe, without taking it. */
static ssize_t peek(char *bytes, size_t size)
{
	ssize_t length = recv(STDIN_FILENO, bytes, size, MSG_PEEK | MSG_DONTWAIT);
	int ends[2];

	if (length >= 0 || errno != ENOTSOCK || pipe2(ends, O_CLOEXEC) < 0)
		return length;

	AUTO(fd) int reader = ends[0];
	AUTO(fd) int writer = ends[1];

	length = tee(STDIN_FILENO, writer, size, SPLICE_F_NONBLOCK);
	return length > 0 ? read(reader, bytes, size) : length;
}

/*
 * The start of a language server's first message, or NULL. An editor writes it in pieces right
 * after it starts the server, and pinwrap may be faster.
 */
static char *peek_message(bool is_server)
{
	/* Edge-triggered, since the first piece stays readable. */
	struct epoll_event event = { .events = EPOLLIN | EPOLLET };
	AUTO(fd) int input = epoll_create1(EPOLL_CLOEXEC);
	AUTO(string) char *text = xreallocarray(NULL, PEEK_SIZE + 1, 1);
	uint64_t deadline = clock_now() + FIRST_MESSAGE_PATIENCE_MS * MILLISECOND;

	if (epoll_ctl(input, EPOLL_CTL_ADD, STDIN_FILENO, &event) < 0)
		return NULL;
	for (uint64_t now = clock_now(); now < deadline; now = clock_now()) {
		int patience = is_server ? (int)((deadline - now) / MILLISECOND) : 0;
		ssize_t length =
			epoll_wait(input, &event, 1, patience) > 0 ? peek(text, PEEK_SIZE) : 0;

		if (length <= 0)
			return NULL;
		text[length] = '\0';
		is_server = text_starts_with(text, "Content-Length:");
		if (!is_server)
			return NULL;
		if (strchr(text, '}'))
			return STEAL(text);
	}
	return NULL;
}

static char *check_first_message(bool is_server)
{
	static const char key[] = "\"processId\"";
	struct stat status;

	if (fstat(STDIN_FILENO, &status) < 0 ||
	    (!S_ISFIFO(status.st_mode) && !S_ISSOCK(status.st_mode)))
		return NULL;

	AUTO(string) char *text = peek_message(is_server);
	const char *field = text ? strstr(text, key) : NULL;
	const char *value = field ? field + strlen(key) : "";

	if (!live_process(value + strspn(value, ": \t\r\n"), NULL))
		return NULL;
	return xstrdup(
		"a language server can't see its editor's process, and may exit; if it does, have the editor send \"processId\": null in \"initialize\"");
}

char *host_pid_warning(const struct strings *argv)
{
	VEC_EACH (argument, argv) {
		char *warning = text_starts_with(*argument, "--") ? check_option(argument) : NULL;

		if (warning)
			return warning;
	}
	/* With this option, a server watches that process in place of the one in the message. */
	VEC_EACH (argument, argv)
		if (text_starts_with(*argument, "--clientProcessId"))
			return NULL;
	return check_first_message(strings_contain(argv, "--stdio"));
}
