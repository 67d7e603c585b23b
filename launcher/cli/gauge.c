#include "launcher/cli/gauge.h"

#include <inttypes.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <time.h>
#include <unistd.h>

#include "base/buffer.h"

enum {
	QUIET_MILLISECONDS = 500,
	REDRAW_MILLISECONDS = 100,
};

static const int ending_signals[] = { SIGHUP, SIGINT, SIGTERM };

static uint64_t milliseconds(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return (uint64_t)now.tv_sec * 1000 + (uint64_t)now.tv_nsec / 1000000;
}

static void draw(const struct progress *progress)
{
	AUTO(buffer) struct buffer line = { 0 };
	struct winsize size = { 0 };

	buffer_printf(&line, "pinwrap: %s", progress->activity);
	if (progress->entries > 0)
		buffer_printf(&line, ", %" PRIu64 " entries", progress->entries);
	if (progress->bytes > 0)
		buffer_printf(&line, ", %" PRIu64 " of %" PRIu64 " MiB", progress->bytes_done >> 20,
			      progress->bytes >> 20);
	/* A line that wrapped could not be wiped. */
	if (ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0)
		buffer_truncate(&line, size.ws_col - 1U);
	fprintf(stderr, "\r%s\033[K", line.data);
}

static bool carry_on(struct watch *watch, const struct progress *progress)
{
	struct gauge *gauge = (struct gauge *)watch;
	sigset_t pending;

	if (gauge->on_terminal && milliseconds() >= gauge->next_milliseconds) {
		gauge->next_milliseconds = milliseconds() + REDRAW_MILLISECONDS;
		/* A job in the background would write over the shell's prompt. */
		if (tcgetpgrp(STDERR_FILENO) == getpgrp()) {
			draw(progress);
			gauge->is_shown = true;
		}
	}
	sigpending(&pending);
	sigandset(&pending, &pending, &gauge->held);
	return sigisemptyset(&pending);
}

struct gauge gauge_start(void)
{
	struct gauge gauge = {
		.watch.carry_on = carry_on,
		.on_terminal = isatty(STDERR_FILENO),
		.next_milliseconds = milliseconds() + QUIET_MILLISECONDS,
	};
	sigset_t blocked;

	sigprocmask(SIG_BLOCK, NULL, &blocked);
	sigemptyset(&gauge.held);
	for (size_t i = 0; i < ARRAY_SIZE(ending_signals); i++) {
		struct sigaction action;

		/* One that the caller ignored, as nohup does, or blocked must not stop the work. */
		sigaction(ending_signals[i], NULL, &action);
		if (action.sa_handler != SIG_IGN && !sigismember(&blocked, ending_signals[i]))
			sigaddset(&gauge.held, ending_signals[i]);
	}
	sigprocmask(SIG_BLOCK, &gauge.held, NULL);
	/* So that a limit on the size of files is an error like a full disk. */
	gauge.on_large_file = signal(SIGXFSZ, SIG_IGN);
	return gauge;
}

void gauge_cleanup(struct gauge *gauge)
{
	if (gauge->is_shown)
		fputs("\r\033[K", stderr);
	signal(SIGXFSZ, gauge->on_large_file);
	sigprocmask(SIG_UNBLOCK, &gauge->held, NULL);
}
