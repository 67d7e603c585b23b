#include "launcher/report/outcome.h"

#include <signal.h>
#include <unistd.h>

static void pass_on_interrupt(enum interrupt interrupt)
{
	sigset_t one;

	sigemptyset(&one);
	sigaddset(&one, SIGINT);
	kill(interrupt == INTERRUPT_JOB ? 0 : getpid(), SIGINT);
	sigprocmask(SIG_UNBLOCK, &one, NULL);
}

void outcome_note_signal(struct outcome *outcome, int number)
{
	outcome->status = OUTCOME_SIGNALED;
	outcome->ended = true;
	outcome->signal = number;
	outcome->exit_code = 0;
}

int outcome_exit_status(const struct outcome *outcome)
{
	switch (outcome->status) {
	case OUTCOME_EXITED:
		return outcome->exit_code;
	case OUTCOME_SIGNALED:
		if (outcome->interrupt != INTERRUPT_NOBODY)
			pass_on_interrupt(outcome->interrupt);
		return EXIT_SIGNAL_BASE + outcome->signal;
	case OUTCOME_LIMIT:
		return EXIT_LIMIT;
	default:
		return EXIT_FAILED;
	}
}

void outcome_cleanup(struct outcome *outcome)
{
	VEC_EACH (item, &outcome->collected) {
		free(item->path);
		free(item->digest);
	}
	free(STEAL(outcome->collected.items));
	outcome->collected.count = outcome->collected.capacity = 0;
}
