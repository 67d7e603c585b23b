#include "base/signals.h"

#include <errno.h>
#include <sys/file.h>
#include <sys/signalfd.h>
#include <unistd.h>

#include "base/fd.h"
#include "base/loop.h"

/* Not those that report a fault of the process itself, such as SIGSEGV and SIGPIPE. */
void signals_fill_fatal(sigset_t *signals)
{
	static const int named[] = { SIGHUP,  SIGINT,  SIGQUIT, SIGTERM,   SIGUSR1,
				     SIGUSR2, SIGALRM, SIGABRT, SIGVTALRM, SIGPROF,
				     SIGXCPU, SIGIO,   SIGPWR,  SIGSTKFLT };

	sigemptyset(signals);
	for (size_t i = 0; i < ARRAY_SIZE(named); i++)
		sigaddset(signals, named[i]);
	for (int number = SIGRTMIN; number <= SIGRTMAX; number++)
		sigaddset(signals, number);
}

bool signals_is_fatal(int number)
{
	sigset_t fatal;

	signals_fill_fatal(&fatal);
	return sigismember(&fatal, number) == 1;
}

bool signals_is_ignored(int number)
{
	struct sigaction action;

	return sigaction(number, NULL, &action) == 0 && action.sa_handler == SIG_IGN;
}

int signals_pending_fatal(void)
{
	sigset_t pending;

	sigpending(&pending);
	/* A blocked signal becomes pending even if it is ignored, as under nohup. */
	for (int number = 1; number < NSIG; number++)
		if (sigismember(&pending, number) == 1 && signals_is_fatal(number) &&
		    !signals_is_ignored(number))
			return number;
	return 0;
}

int signals_wait_readable(int fd, uint64_t deadline)
{
	sigset_t fatal, pending;

	signals_fill_fatal(&fatal);
	for (;;) {
		AUTO(fd) int signals = signalfd(-1, &fatal, SFD_CLOEXEC);
		struct pollfd waits[] = { { .fd = fd, .events = POLLIN },
					  { .fd = signals, .events = POLLIN } };

		if (signals < 0 || loop_poll(waits, ARRAY_SIZE(waits), deadline) < 0)
			return -1;
		if (!waits[1].revents) {
			errno = ETIMEDOUT;
			return waits[0].revents ? 0 : -1;
		}
		sigpending(&pending);
		if (signals_pending_fatal()) {
			errno = EINTR;
			return -1;
		}
		for (int number = 1; number < NSIG; number++)
			if (sigismember(&pending, number) == 1)
				sigdelset(&fatal, number);
	}
}

/* flock() has no timeout, and no descriptor tells when a lock is free. */
int signals_wait_lock(int fd, int operation, uint64_t deadline)
{
	for (uint64_t pause = 100 * MICROSECOND; flock(fd, operation | LOCK_NB) < 0;
	     pause = clock_earlier(2 * pause, 10 * MILLISECOND)) {
		if (errno != EWOULDBLOCK)
			return -1;
		signals_wait_readable(-1, clock_earlier(clock_now() + pause, deadline));
		if (errno != ETIMEDOUT || clock_now() >= deadline)
			return -1;
	}
	return 0;
}
