#include "launcher/cli/progress-line.h"

#include <inttypes.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "base/buffer.h"
#include "base/clock.h"

enum {
	QUIET_TIME = 500 * MILLISECOND,
	REDRAW_TIME = 100 * MILLISECOND,
};

static const int ending_signals[] = { SIGHUP, SIGINT, SIGTERM };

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

static bool carry_on(struct observer *observer, const struct progress *progress)
{
	struct progress_line *display = (struct progress_line *)observer;
	sigset_t pending;

	if (display->on_terminal && clock_now() >= display->next_draw) {
		display->next_draw = clock_now() + REDRAW_TIME;
		/* A job in the background would write over the shell's prompt. */
		if (tcgetpgrp(STDERR_FILENO) == getpgrp()) {
			draw(progress);
			display->is_shown = true;
		}
	}
	sigpending(&pending);
	sigandset(&pending, &pending, &display->held);
	return sigisemptyset(&pending);
}

struct progress_line progress_line_start(void)
{
	struct progress_line display = {
		.observer.carry_on = carry_on,
		.on_terminal = isatty(STDERR_FILENO),
		.next_draw = clock_now() + QUIET_TIME,
	};
	sigset_t blocked;

	sigprocmask(SIG_BLOCK, NULL, &blocked);
	sigemptyset(&display.held);
	for (size_t i = 0; i < ARRAY_SIZE(ending_signals); i++) {
		struct sigaction action;

		/* One that the caller ignored, as nohup does, or blocked must not stop the work. */
		sigaction(ending_signals[i], NULL, &action);
		if (action.sa_handler != SIG_IGN && !sigismember(&blocked, ending_signals[i]))
			sigaddset(&display.held, ending_signals[i]);
	}
	sigprocmask(SIG_BLOCK, &display.held, NULL);
	/* So that a limit on the size of files is an error like a full disk. */
	display.on_large_file = signal(SIGXFSZ, SIG_IGN);
	return display;
}

void progress_line_cleanup(struct progress_line *display)
{
	if (display->is_shown)
		fputs("\r\033[K", stderr);
	signal(SIGXFSZ, display->on_large_file);
	sigprocmask(SIG_UNBLOCK, &display->held, NULL);
}

static void end(struct observer *observer)
{
	progress_line_cleanup((struct progress_line *)observer);
}

static void begin(struct observer *observer)
{
	*(struct progress_line *)observer = progress_line_start();
	observer->begin = begin;
	observer->end = end;
}

struct progress_line progress_line_idle(void)
{
	return (struct progress_line){ .observer.begin = begin };
}
