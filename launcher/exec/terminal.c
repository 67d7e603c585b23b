#include "launcher/exec/terminal.h"

#include <string.h>
#include <unistd.h>

#include "base/fd.h"

/* A description of its own can be non-blocking without the shell's being so. */
static int open_again(int stream)
{
	int flags = O_RDWR | O_NOCTTY | O_NONBLOCK | O_CLOEXEC;
	/* After su, the terminal is still the other user's, and only this name opens it. */
	int fd = tcgetsid(stream) == getsid(0) ? open("/dev/tty", flags) : -1;

	return fd >= 0 ? fd : fd_duplicate(stream);
}

static bool adds_returns(const struct termios *modes)
{
	return (modes->c_oflag & (OPOST | ONLCR)) == (OPOST | ONLCR);
}

/* In the background, the modes are those of the shell's line editor, and no use to a command. */
static void make_cooked(struct termios *modes)
{
	modes->c_iflag |= ICRNL;
	modes->c_iflag &= ~(tcflag_t)INLCR;
	modes->c_lflag |= ICANON | ECHO | ISIG | IEXTEN;
}

static struct loop_wait await_keyboard(struct loop_source *source)
{
	const struct terminal *terminal = CONTAINER_OF(source, struct terminal, keyboard_source);

	return terminal->holds_keyboard ? relay_wait(&terminal->keyboard) : loop_readable(-1);
}

static bool was_typed(const struct terminal *terminal, int key)
{
	cc_t byte = terminal->saved.c_cc[key];

	return byte != _POSIX_VDISABLE &&
	       memchr(terminal->keyboard.bytes, byte, terminal->keyboard.end);
}

static int carry_keys(struct loop_source *source, short events, struct error *error)
{
	struct terminal *terminal = CONTAINER_OF(source, struct terminal, keyboard_source);

	(void)events;
	(void)error;
	if (!terminal_in_foreground(terminal) && tcgetpgrp(terminal->user) >= 0) {
		terminal_release_keyboard(terminal);
	} else if (relay_step(&terminal->keyboard)) {
		terminal->typed_interrupt |= was_typed(terminal, VINTR);
		terminal->typed_suspend |= was_typed(terminal, VSUSP);
	} else if (!relay_is_open(&terminal->keyboard)) {
		terminal_hang_up(terminal);
	}
	return 0;
}

/* Both terminals would add one. */
static void drop_returns(struct relay *screen)
{
	size_t kept = 0;

	for (size_t i = 0; i < screen->end; i++)
		if (screen->bytes[i] != '\r' || i + 1 == screen->end ||
		    screen->bytes[i + 1] != '\n')
			screen->bytes[kept++] = screen->bytes[i];
	screen->end = kept;
}

static void screen_step(struct terminal *terminal)
{
	if (relay_step(&terminal->screen) && terminal->adds_returns)
		drop_returns(&terminal->screen);
	if (!relay_is_open(&terminal->screen))
		terminal_hang_up(terminal);
}

static struct loop_wait await_screen(struct loop_source *source)
{
	return relay_wait(&CONTAINER_OF(source, struct terminal, screen_source)->screen);
}

static int carry_screen(struct loop_source *source, short events, struct error *error)
{
	(void)events;
	(void)error;
	screen_step(CONTAINER_OF(source, struct terminal, screen_source));
	return 0;
}

void terminal_prepare(struct terminal *terminal)
{
	terminal->keyboard_source = (struct loop_source){ await_keyboard, carry_keys };
	terminal->screen_source = (struct loop_source){ await_screen, carry_screen };
}

int terminal_open(struct terminal *terminal, const struct output *output, struct setup *setup,
		  struct error *error)
{
	unsigned first_device = 0;
	int first = -1;

	for (int stream = 0; stream < 3; stream++) {
		unsigned device = 0;

		if (output_file(output, stream) >= 0 || !isatty(stream))
			continue;
		ioctl(stream, TIOCGDEV, &device);
		if (first < 0) {
			first = stream;
			first_device = device;
		}
		terminal->serves[stream] = device == first_device;
	}
	if (first < 0)
		return 0;
	terminal->user = open_again(first);
	if (terminal->user < 0 || tcgetattr(terminal->user, &setup->modes) < 0)
		return error_errno(error, ERROR_IO, "can't use the terminal");
	ioctl(terminal->user, TIOCGWINSZ, &setup->size);
	terminal->adds_returns = adds_returns(&setup->modes);
	/* In a pipeline, a pager may have got to the terminal first. */
	if (!terminal_in_foreground(terminal) || !terminal->serves[STDOUT_FILENO])
		make_cooked(&setup->modes);
	setup->wants_terminal = true;
	return 0;
}

int terminal_connect(struct terminal *terminal, int master, struct quota *quota,
		     struct error *error)
{
	relay_open(&terminal->screen, master, fd_duplicate(terminal->user), quota);
	relay_open(&terminal->keyboard, fd_duplicate(terminal->user), fd_duplicate(master), NULL);
	if (terminal->screen.to < 0 || terminal->keyboard.from < 0 || terminal->keyboard.to < 0)
		return error_errno(error, ERROR_IO, "can't connect the terminal");
	return 0;
}

bool terminal_in_foreground(const struct terminal *terminal)
{
	pid_t group = tcgetpgrp(terminal->user);

	/* One that is not pinwrap's controlling terminal has no background. */
	return group < 0 ? errno == ENOTTY : group == getpgrp();
}

/* An end of file that was typed ahead would come out of raw mode as a NUL. */
static void pass_typed_lines(struct terminal *terminal)
{
	struct pollfd typed = { .fd = terminal->user, .events = POLLIN };
	char line[4096 + 1];

	while (terminal->saved.c_lflag & ICANON && poll(&typed, 1, 0) > 0 &&
	       typed.revents == POLLIN) {
		ssize_t length = read(terminal->user, line, sizeof(line) - 1);

		if (length < 0)
			return;
		if (length == 0 || line[length - 1] != '\n')
			line[length++] = (char)terminal->saved.c_cc[VEOF];
		if (write(terminal->keyboard.to, line, (size_t)length) < length)
			return;
	}
}

bool terminal_take_keyboard(struct terminal *terminal)
{
	if (!relay_is_open(&terminal->keyboard) || !terminal_in_foreground(terminal))
		return false;
	if (!terminal->holds_keyboard && tcgetattr(terminal->user, &terminal->saved) < 0)
		return false;

	struct termios raw = terminal->saved;

	cfmakeraw(&raw);
	raw.c_cflag = terminal->saved.c_cflag;
	/* The rest of a pipeline prints here too, and counts on the usual line ends. */
	if (!terminal->serves[STDOUT_FILENO])
		raw.c_oflag = terminal->saved.c_oflag;
	if (!terminal->holds_keyboard)
		pass_typed_lines(terminal);
	if (tcsetattr(terminal->user, TCSANOW, &raw) < 0)
		return false;
	terminal->adds_returns = adds_returns(&raw);
	terminal->holds_keyboard = true;
	terminal_copy_size(terminal);
	return true;
}

void terminal_release_keyboard(struct terminal *terminal)
{
	if (!terminal->holds_keyboard)
		return;
	/* Whoever took the foreground away has set modes of their own. */
	if (terminal_in_foreground(terminal))
		tcsetattr(terminal->user, TCSANOW, &terminal->saved);
	terminal->adds_returns = adds_returns(&terminal->saved);
	terminal->holds_keyboard = false;
}

void terminal_copy_size(const struct terminal *terminal)
{
	struct winsize size;

	if (relay_is_open(&terminal->screen) && ioctl(terminal->user, TIOCGWINSZ, &size) == 0)
		ioctl(terminal->screen.from, TIOCSWINSZ, &size);
}

void terminal_flush(struct terminal *terminal)
{
	/* More than a terminal buffers, yet an end if some process goes on writing. */
	for (int steps = 0; steps < 64; steps++) {
		struct loop_wait next = relay_wait(&terminal->screen);
		struct pollfd wait = { .fd = next.fd, .events = next.events };

		if (poll(&wait, 1, wait.events == POLLOUT ? 100 : 0) <= 0)
			return;
		screen_step(terminal);
	}
}

void terminal_hang_up(struct terminal *terminal)
{
	terminal_release_keyboard(terminal);
	relay_close(&terminal->keyboard);
	relay_close(&terminal->screen);
}

void terminal_cleanup(struct terminal *terminal)
{
	terminal_hang_up(terminal);
	fd_cleanup(&terminal->user);
}
