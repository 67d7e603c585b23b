#include "launcher/exec/jobcontrol.h"

#include <signal.h>
#include <sys/signalfd.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/fd.h"
#include "base/signals.h"

/* After a fatal signal, how long a reader may take nothing before the output is given up. */
static const uint64_t reader_patience = SECOND;
/* A command that ends this soon after a fatal signal is taken to have ended because of it. */
static const uint64_t tidying_time = 5 * SECOND;

static void fill_forwarded(sigset_t *signals)
{
	signals_fill_fatal(signals);
	sigaddset(signals, SIGTSTP);
	sigaddset(signals, SIGCONT);
	sigaddset(signals, SIGWINCH);
}

/* Those that a terminal sends to a whole job go to the command's process group. */
static enum signal_target target_of(int number)
{
	return number == SIGINT || number == SIGQUIT || !signals_is_fatal(number) ? TARGET_GROUP
										  : TARGET_COMMAND;
}

void jobcontrol_block_signals(void)
{
	/* These would stop or kill pinwrap for a read or a write. Blocked, they leave it an errno.
	 */
	static const int muted[] = { SIGPIPE, SIGXFSZ, SIGTTIN, SIGTTOU };
	sigset_t signals;

	fill_forwarded(&signals);
	for (size_t i = 0; i < ARRAY_SIZE(muted); i++)
		sigaddset(&signals, muted[i]);
	sigprocmask(SIG_BLOCK, &signals, NULL);
}

/* Gives the command the keyboard if it wants it and pinwrap is in the foreground. */
static bool offer_keyboard(struct jobcontrol *control)
{
	if (!control->wants_keyboard)
		return false;

	bool taken = terminal_take_keyboard(control->terminal);

	if (!taken)
		terminal_release_keyboard(control->terminal);
	init_client_tell(control->init, taken ? MESSAGE_FOREGROUND : MESSAGE_BACKGROUND);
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
}

static void forward(struct jobcontrol *control, int number)
{
	/* A command in the foreground hears of a new size from its own terminal. */
	if (number == SIGWINCH && control->terminal->holds_keyboard)
		return;
	if (number == SIGCONT)
		offer_keyboard(control);
	init_client_signal(control->init, number, target_of(number));
	/* The sender sees a running pinwrap, and can't know that the command needs waking. */
	if (signals_is_fatal(number))
		init_client_signal(control->init, SIGCONT, target_of(number));
}

void jobcontrol_note_fatal(struct jobcontrol *control, int number)
{
	control->fatal = number;
	control->fatal_at = clock_now();
	control->ends_by_signal = control->ended;
}

static struct loop_wait await_signal(struct loop_source *source)
{
	return loop_readable(CONTAINER_OF(source, struct jobcontrol, source)->signals);
}

static int take_signal(struct loop_source *source, short events, struct error *error)
{
	struct jobcontrol *control = CONTAINER_OF(source, struct jobcontrol, source);
	struct signalfd_siginfo info;

	(void)events;
	(void)error;
	if (read(control->signals, &info, sizeof(info)) != sizeof(info))
		return 0;

	int number = (int)info.ssi_signo;

	if (number == SIGINT && info.ssi_code == SI_KERNEL)
		control->interrupted = true;
	if (number == SIGTSTP || number == SIGCONT)
		control->told_to_stop = number == SIGTSTP;
	if (number == SIGWINCH)
		terminal_copy_size(control->terminal);
	if (signals_is_fatal(number) && !signals_is_ignored(number))
		jobcontrol_note_fatal(control, number);
	if (!control->ended)
		forward(control, number);
	return 0;
}

int jobcontrol_open(struct jobcontrol *control, struct setup *setup, struct error *error)
{
	sigset_t signals;

	for (int number = 1; number < NSIG; number++)
		if (signals_is_ignored(number))
			setup->ignored_signals |= UINT64_C(1) << (number - 1);
	fill_forwarded(&signals);
	control->source = (struct loop_source){ await_signal, take_signal };
	control->signals = signalfd(-1, &signals, SFD_CLOEXEC | SFD_NONBLOCK);
	return control->signals < 0 ? error_errno(error, ERROR_IO, "can't watch for signals") : 0;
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
	init_client_signal(control->init, SIGSTOP, TARGET_ALL);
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
		init_client_signal(control->init, SIGCONT, TARGET_ALL);
	control->resumes = false;
	/* "fg" sends no signal to a job that is running, so there is no event to wait for. */
	if (lacks_keyboard &&
	    !(terminal_in_foreground(control->terminal) && offer_keyboard(control)))
		return clock_now() + 100 * MILLISECOND;
	if (control->waits_for_keyboard)
		init_client_signal(control->init, SIGCONT, TARGET_GROUP);
	control->waits_for_keyboard = false;
	return NEVER;
}

void jobcontrol_note_end(struct jobcontrol *control, int signal)
{
	control->ended = true;
	control->ends_by_signal =
		control->fatal &&
		(signal == control->fatal || clock_now() - control->fatal_at < tidying_time);
}

uint64_t jobcontrol_drain_deadline(const struct jobcontrol *control)
{
	return control->ends_by_signal ? clock_now() + reader_patience : NEVER;
}

static void note_signal(struct outcome *outcome, int number)
{
	outcome_note_signal(outcome, number);
	outcome->signal_from_outside = true;
}

bool jobcontrol_conclude_early(struct outcome *outcome)
{
	int number = signals_pending_fatal();

	if (number)
		note_signal(outcome, number);
	if (number == SIGINT)
		outcome->interrupt = INTERRUPT_SELF;
	return number != 0;
}

void jobcontrol_conclude(const struct jobcontrol *control, struct outcome *outcome)
{
	outcome->signal_from_outside = control->fatal != 0;
	/* A run whose output was lost must not pass for a complete one. */
	if (control->cut_output && outcome->status == OUTCOME_EXITED)
		note_signal(outcome, control->fatal);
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
