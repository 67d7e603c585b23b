#include "launcher/exec/jobcontrol.h"

#include <signal.h>
#include <sys/signalfd.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/fd.h"

/* Those that a terminal sends to a whole job go to the command's process group. */
static const struct forwarding {
	int number;
	enum signal_target target;
	bool fatal;
} forwardings[] = {
	{ SIGHUP, TARGET_COMMAND, true },  { SIGTERM, TARGET_COMMAND, true },
	{ SIGUSR1, TARGET_COMMAND, true }, { SIGUSR2, TARGET_COMMAND, true },
	{ SIGINT, TARGET_GROUP, true },    { SIGQUIT, TARGET_GROUP, true },
	{ SIGTSTP, TARGET_GROUP, false },  { SIGCONT, TARGET_GROUP, false },
	{ SIGWINCH, TARGET_GROUP, false },
};

/* These would stop or kill pinwrap for a read or a write. Blocked, they leave it an errno. */
static const int muted[] = { SIGPIPE, SIGXFSZ, SIGTTIN, SIGTTOU };

static uint64_t find_ignored(void)
{
	uint64_t ignored = 0;

	for (int number = 1; number <= SIGSYS; number++) {
		struct sigaction action;

		if (sigaction(number, NULL, &action) == 0 && action.sa_handler == SIG_IGN)
			ignored |= UINT64_C(1) << number;
	}
	return ignored;
}

int jobcontrol_open(struct jobcontrol *control, struct setup *setup, struct error *error)
{
	sigset_t signals;

	setup->ignored_signals = control->ignored = find_ignored();
	sigemptyset(&signals);
	for (size_t i = 0; i < ARRAY_SIZE(forwardings); i++)
		sigaddset(&signals, forwardings[i].number);
	control->signals = signalfd(-1, &signals, SFD_CLOEXEC | SFD_NONBLOCK);
	for (size_t i = 0; i < ARRAY_SIZE(muted); i++)
		sigaddset(&signals, muted[i]);
	if (control->signals < 0 || sigprocmask(SIG_BLOCK, &signals, NULL) < 0)
		return error_errno(error, ERROR_IO, "can't watch for signals");
	return 0;
}

/* Gives the command the keyboard if it wants it and pinwrap is in the foreground. */
static bool offer_keyboard(struct jobcontrol *control)
{
	if (!control->wants_keyboard)
		return false;

	bool taken = terminal_take_keyboard(control->terminal);

	if (!taken)
		terminal_release_keyboard(control->terminal);
	sandbox_tell(control->sandbox, taken ? MESSAGE_FOREGROUND : MESSAGE_BACKGROUND);
	return taken;
}

/*
 * In a pipeline the keys may be meant for a pager. There the command starts in the background of
 * its own terminal, and the kernel stops it when it reads or sets modes: that is how it asks.
 */
void jobcontrol_start(struct jobcontrol *control)
{
	const bool *serves = control->terminal->serves;

	control->wants_keyboard = serves[STDIN_FILENO] && serves[STDOUT_FILENO];
	offer_keyboard(control);
	if (control->told_to_stop)
		raise(SIGTSTP);
}

static const struct forwarding *take_signal(struct jobcontrol *control)
{
	struct signalfd_siginfo info;

	if (read(control->signals, &info, sizeof(info)) != sizeof(info))
		return NULL;
	if (info.ssi_signo == SIGINT && info.ssi_code == SI_KERNEL)
		control->interrupted = true;
	if (info.ssi_signo == SIGTSTP || info.ssi_signo == SIGCONT)
		control->told_to_stop = info.ssi_signo == SIGTSTP;
	if (info.ssi_signo == SIGWINCH)
		terminal_copy_size(control->terminal);
	for (size_t i = 0; i < ARRAY_SIZE(forwardings); i++) {
		if (forwardings[i].number != (int)info.ssi_signo)
			continue;
		control->got_fatal |= forwardings[i].fatal;
		return &forwardings[i];
	}
	return NULL;
}

void jobcontrol_forward(struct jobcontrol *control)
{
	const struct forwarding *signal = take_signal(control);

	/* A command in the foreground hears of a new size from its own terminal. */
	if (!signal || (signal->number == SIGWINCH && control->terminal->holds_keyboard))
		return;
	if (signal->number == SIGCONT)
		offer_keyboard(control);
	sandbox_signal(control->sandbox, signal->number, signal->target);
	/* The sender sees a running pinwrap, and can't know that the command needs waking. */
	if (signal->fatal)
		sandbox_signal(control->sandbox, SIGCONT, signal->target);
}

int jobcontrol_take_fatal(struct jobcontrol *control)
{
	const struct forwarding *signal = take_signal(control);

	if (!signal || !signal->fatal || control->ignored >> signal->number & 1)
		return 0;
	return signal->number;
}

/* Tells whether pinwrap did stop: the kernel declines where no shell could continue it. */
static bool stop_self(int number, bool whole_job)
{
	sigset_t one, pending;

	sigemptyset(&one);
	sigaddset(&one, number);
	kill(whole_job ? 0 : getpid(), number);
	sigprocmask(SIG_UNBLOCK, &one, NULL);
	sigprocmask(SIG_BLOCK, &one, NULL);
	return sigpending(&pending) == 0 && sigismember(&pending, SIGCONT) == 1;
}

static void suspend(struct jobcontrol *control, int number)
{
	/* Nothing inside may run while nobody watches it. */
	sandbox_signal(control->sandbox, SIGSTOP, TARGET_ALL);
	terminal_flush(control->terminal);
	terminal_release_keyboard(control->terminal);

	/* In raw mode, the rest of the job has not heard of the Ctrl-Z. */
	bool stopped = stop_self(number, !control->told_to_stop);

	control->told_to_stop = control->terminal->typed_suspend = false;
	if (!offer_keyboard(control) && !stopped && number != SIGTSTP)
		terminal_hang_up(control->terminal);
	control->resumes = true;
}

void jobcontrol_follow_stop(struct jobcontrol *control, int number)
{
	const struct terminal *terminal = control->terminal;
	bool asks = (number == SIGTTIN || number == SIGTTOU) && !terminal->holds_keyboard &&
		    relay_is_open(&terminal->keyboard);

	if (asks) {
		control->wants_keyboard = true;
		if (control->limited || terminal_in_foreground(terminal))
			control->waits_for_keyboard = true;
		else
			suspend(control, number);
	} else if (control->told_to_stop || terminal->typed_suspend ||
		   (terminal->holds_keyboard && !control->limited)) {
		suspend(control, SIGTSTP);
	}
}

uint64_t jobcontrol_settle(struct jobcontrol *control)
{
	bool lacks_keyboard = control->wants_keyboard && !control->terminal->holds_keyboard &&
			      relay_is_open(&control->terminal->keyboard);

	if (control->resumes)
		sandbox_signal(control->sandbox, SIGCONT, TARGET_ALL);
	control->resumes = false;
	/* "fg" sends no signal to a job that is running, so there is no event to wait for. */
	if (lacks_keyboard &&
	    !(terminal_in_foreground(control->terminal) && offer_keyboard(control)))
		return clock_now() + 100 * MILLISECOND;
	if (control->waits_for_keyboard)
		sandbox_signal(control->sandbox, SIGCONT, TARGET_GROUP);
	control->waits_for_keyboard = false;
	return NEVER;
}

void jobcontrol_conclude(const struct jobcontrol *control, struct outcome *outcome)
{
	outcome->signal_from_outside = control->got_fatal;
	if (outcome->signal != SIGINT)
		return;
	if (control->interrupted)
		outcome->interrupt = INTERRUPT_SELF;
	else if (control->terminal->typed_interrupt)
		outcome->interrupt = INTERRUPT_JOB;
}

void jobcontrol_cleanup(struct jobcontrol *control)
{
	fd_cleanup(&control->signals);
}
