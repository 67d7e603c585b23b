#include "launcher/cli/daemon.h"

#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/fd.h"
#include "base/loop.h"
#include "base/process.h"
#include "base/signals.h"
#include "launcher/report/outcome.h"

static void list_inherited(struct daemon *daemon)
{
	AUTO(fd) int directory = open("/proc/self/fd", O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	struct fd_entries entries = { .fd = directory };

	for (const struct dirent64 *entry; (entry = fd_entries_next(&entries));) {
		int fd = (int)strtol(entry->d_name, NULL, 10);

		if (fd > STDERR_FILENO && fd != directory)
			VEC_PUSH(&daemon->inherited, fd);
	}
}

/* The child's own waits have deadlines. */
static int await_child(pid_t child, int channel, const sigset_t *fatal)
{
	AUTO(fd) int signals = signalfd(-1, fatal, SFD_CLOEXEC);
	struct pollfd waits[] = { { channel, POLLIN, 0 }, { signals, POLLIN, 0 } };
	struct signalfd_siginfo info;
	int passed = 0;

	while (loop_poll(waits, ARRAY_SIZE(waits), NEVER) > 0 && !waits[0].revents)
		if (read(signals, &info, sizeof(info)) == sizeof(info) &&
		    !signals_is_ignored((int)info.ssi_signo) &&
		    kill(child, (int)info.ssi_signo) == 0)
			passed = (int)info.ssi_signo;
	if (read(channel, &(char){ 0 }, 1) == 1)
		return passed ? EXIT_SIGNAL_BASE + passed : 0;

	int status = process_wait(child);

	return WIFEXITED(status) ? WEXITSTATUS(status) : EXIT_SIGNAL_BASE + WTERMSIG(status);
}

int daemon_fork(struct daemon *daemon, struct error *error)
{
	sigset_t fatal, before;
	int ends[2];

	list_inherited(daemon);
	if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) < 0)
		return error_errno(error, ERROR_IO, "can't go into the background");
	signals_fill_fatal(&fatal);
	sigprocmask(SIG_BLOCK, &fatal, &before);

	pid_t pid = fork();

	if (pid > 0) {
		close(ends[1]);
		_exit(await_child(pid, ends[0], &fatal));
	}
	sigprocmask(SIG_SETMASK, &before, NULL);
	fd_cleanup(&ends[0]);
	daemon->channel = ends[1];
	if (pid < 0 || setsid() < 0)
		return error_errno(error, ERROR_IO, "can't go into the background");
	return 0;
}

void daemon_disown(struct daemon *daemon, int fd)
{
	VEC_EACH (inherited, &daemon->inherited)
		if (*inherited == fd)
			*inherited = -1;
}

bool daemon_announce(struct daemon *daemon)
{
	AUTO(fd) int null = open("/dev/null", O_RDWR | O_CLOEXEC);
	AUTO(fd) int channel = fd_steal(&daemon->channel);
	struct stat status;

	for (int stream = 0; stream < 3; stream++)
		if (fstat(stream, &status) < 0 || !S_ISREG(status.st_mode))
			dup2(null, stream);
	VEC_EACH (fd, &daemon->inherited)
		fd_cleanup(fd);
	return send(channel, "", 1, MSG_NOSIGNAL) == 1;
}

/* An untold parent waits for the exit, and so for the last messages. */
void daemon_cleanup(struct daemon *daemon)
{
	fd_cleanup(&daemon->channel);
	free(daemon->inherited.items);
}
