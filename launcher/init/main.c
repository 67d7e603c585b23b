/*
 * PID 1 of a sandbox: starts the command, passes signals on, reaps orphans, and tells the
 * supervisor how it all ended. The kernel keeps the sandbox's own signals away from it.
 */
#include <errno.h>
#include <limits.h>
#include <linux/filter.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/fd.h"
#include "launcher/init/landlock.h"
#include "launcher/init/protocol.h"
#include "launcher/init/start.h"

struct init {
	int control;
	int children; /* a signalfd */
	int terminal;
	enum init_step step;
	struct packet setup;
	struct exec_spec spec;
	struct placements pipes;
	bool in_foreground;
	pid_t foreground_group; /* gets the terminal back */
	pid_t command;
	bool ended;
	uint64_t started;
	struct ending ending;
};

/* Returns the master. The pair is of the sandbox's own /dev/pts, so it has a name inside. */
static int open_terminal(struct init *init)
{
	const struct setup *setup = &init->setup.message.setup;
	AUTO(fd) int master = open("/dev/ptmx", O_RDWR | O_NOCTTY | O_NONBLOCK | O_CLOEXEC);

	if (master < 0 || unlockpt(master) < 0)
		return -1;
	init->terminal = ioctl(master, TIOCGPTPEER, O_RDWR | O_NOCTTY | O_CLOEXEC);
	if (init->terminal < 0 || ioctl(init->terminal, TIOCSCTTY, 0) < 0 ||
	    ioctl(init->terminal, TIOCSWINSZ, &setup->size) < 0)
		return -1;
	/* A pseudo-terminal takes all but a serial line's parity and character size. */
	if (tcsetattr(init->terminal, TCSANOW, &setup->modes) < 0 && errno != EINVAL)
		return -1;
	return fd_steal(&master);
}

static int seal_off(struct init *init)
{
	sigset_t signals;

	/* Not dumpable: the command has the same user, yet can't trace it or take its socket. */
	if (prctl(PR_SET_DUMPABLE, 0) < 0 || prctl(PR_SET_NAME, "pinwrap-init") < 0 ||
	    close_range(3, ~0U, CLOSE_RANGE_CLOEXEC) < 0 || setsid() < 0)
		return -1;
	sigemptyset(&signals);
	sigaddset(&signals, SIGCHLD);
	init->children = signalfd(-1, &signals, SFD_CLOEXEC);
	/* Blocking this one allows handing the terminal over from the background. */
	sigaddset(&signals, SIGTTOU);
	return init->children < 0 ? -1 : sigprocmask(SIG_SETMASK, &signals, NULL);
}

static int announce(struct init *init)
{
	AUTO(packet) struct packet ready = PACKET_EMPTY;
	int *fds = ready.fds;

	init->step = STEP_NAMESPACES;
	fds[READY_SEGMENTS] = open("/proc/sysvipc/shm", O_RDONLY | O_CLOEXEC);
	fds[READY_ROOT] = open("/", O_PATH | O_CLOEXEC);
	fds[READY_MOUNT_NAMESPACE] = open("/proc/self/ns/mnt", O_RDONLY | O_CLOEXEC);
	fds[READY_NETWORK_NAMESPACE] = open("/proc/self/ns/net", O_RDONLY | O_CLOEXEC);
	if (fds[READY_ROOT] < 0 || fds[READY_MOUNT_NAMESPACE] < 0 ||
	    fds[READY_NETWORK_NAMESPACE] < 0)
		return -1;
	ready.message.type = MESSAGE_READY;
	return protocol_send(init->control, &ready.message, fds);
}

/* SETUP comes once every mount is in place, so no path is looked at before it. */
static int prepare(struct init *init)
{
	const struct setup *setup = &init->setup.message.setup;
	AUTO(packet) struct packet prepared = PACKET_EMPTY;

	init->step = STEP_SETUP;
	if (protocol_receive(init->control, &init->setup) <= 0 ||
	    exec_spec_read(init->setup.fds[SETUP_SPEC], &init->spec) < 0)
		return -1;
	init->step = STEP_DIRECTORY;
	if (chdir(init->spec.directory) < 0)
		return -1;
	init->step = STEP_TERMINAL;
	if (setup->wants_terminal)
		prepared.fds[0] = open_terminal(init);
	if (setup->wants_terminal && prepared.fds[0] < 0)
		return -1;
	init->step = STEP_SOCKETS;
	if (setup->scopes_sockets && landlock_scope_sockets() < 0)
		return -1;
	init->step = STEP_START;
	prepared.message.type = MESSAGE_PREPARED;
	return protocol_send(init->control, &prepared.message, prepared.fds);
}

static int start(struct init *init, uint64_t moment)
{
	const size_t most_code = BPF_MAXINSNS * sizeof(struct sock_filter);
	int *given = init->setup.fds;
	AUTO(buffer) struct buffer filter = { 0 };
	struct start start = { .setup = &init->setup.message.setup,
			       .spec = &init->spec,
			       .filter = &filter,
			       .control = init->control,
			       .pipes = &init->pipes,
			       .foreground = init->in_foreground ? init->terminal : -1 };

	for (int stream = 0; stream < 3; stream++) {
		const char *device = start.setup->devices[stream];

		if (*device)
			given[stream] = open(device, O_RDWR | O_CLOEXEC);
		if (*device && given[stream] < 0)
			return -1;
		start.streams[stream] = given[stream] >= 0 ? given[stream] : init->terminal;
	}
	if (given[SETUP_FILTER] >= 0 && fd_read_all(given[SETUP_FILTER], most_code, &filter) < 0)
		return -1;
	init->started = moment;
	init->command = start_command(&start, &init->ending.exec_errno);
	init->foreground_group = init->command;
	packet_cleanup(&init->setup);
	VEC_EACH (pipe, &init->pipes)
		fd_cleanup(&pipe->fd);
	return init->command < 0 ? -1 : 0;
}

static void move_to_foreground(struct init *init)
{
	if (init->command > 0 && !init->in_foreground &&
	    tcsetpgrp(init->terminal, init->foreground_group) < 0)
		tcsetpgrp(init->terminal, getpgid(init->command));
	init->in_foreground = true;
}

static void move_to_background(struct init *init)
{
	if (init->in_foreground) {
		init->foreground_group = tcgetpgrp(init->terminal);
		tcsetpgrp(init->terminal, getpid());
	}
	init->in_foreground = false;
}

static void pass_signal(const struct init *init, int number, enum signal_target target)
{
	pid_t group = getpgid(init->command);

	if (target == TARGET_ALL)
		kill(-1, number);
	else if (init->command > 0)
		kill(target == TARGET_GROUP && group > 1 ? -group : init->command, number);
}

static int obey(struct init *init)
{
	AUTO(packet) struct packet packet = PACKET_EMPTY;
	const struct message *message = &packet.message;

	if (protocol_receive(init->control, &packet) <= 0)
		return -1;
	if (message->type == MESSAGE_START && init->command == 0)
		return start(init, message->started);
	if (message->type == MESSAGE_PIPE && init->command == 0)
		VEC_PUSH(&init->pipes,
			 (struct placement){ fd_steal(&packet.fds[0]), message->descriptor });
	else if (message->type == MESSAGE_SIGNAL)
		pass_signal(init, message->signal.number, message->signal.target);
	else if (message->type == MESSAGE_FOREGROUND)
		move_to_foreground(init);
	else if (message->type == MESSAGE_BACKGROUND)
		move_to_background(init);
	return 0;
}

static void note_death(struct init *init, pid_t pid, int status)
{
	if (WIFSIGNALED(status) && WTERMSIG(status) == SIGXFSZ)
		init->ending.file_too_large = true;
	if (pid != init->command)
		return;
	init->ended = true;
	init->ending.status = status;
	init->ending.wall_ns = clock_now() - init->started;
}

static int reap(struct init *init)
{
	/* A bounded batch, so that a stream of orphans can't keep the init from its orders. */
	enum {
		BATCH = 64
	};
	struct signalfd_siginfo info;

	if (read(init->children, &info, sizeof(info)) < 0)
		return -1;
	for (int count = 0; count < BATCH && !init->ended; count++) {
		int status;
		pid_t pid = waitpid(-1, &status, WNOHANG | WUNTRACED | __WALL);
		struct message stopped = { .type = MESSAGE_STOPPED };

		if (pid <= 0)
			return 0;
		stopped.signal.number = WSTOPSIG(status);
		if (!WIFSTOPPED(status))
			note_death(init, pid, status);
		else if (pid == init->command && protocol_send(init->control, &stopped, NULL) < 0)
			return -1;
	}
	return init->ended ? 0 : raise(SIGCHLD);
}

static uint64_t nanoseconds(struct timeval time)
{
	return (uint64_t)time.tv_sec * SECOND + (uint64_t)time.tv_usec * MICROSECOND;
}

/* Exiting would kill the rest as well, but what they used would be lost. */
static int finish(struct init *init)
{
	struct message message = { .type = MESSAGE_ENDED, .ending = init->ending };
	struct rusage usage;

	/* kill(-1) walks every process of the machine, which most runs can do without. */
	if (waitid(P_ALL, 0, &(siginfo_t){ 0 }, WEXITED | WNOHANG | WNOWAIT | __WALL) == 0)
		kill(-1, SIGKILL);
	for (int status; waitpid(-1, &status, __WALL) > 0;)
		message.ending.survivors += WIFSIGNALED(status) && WTERMSIG(status) == SIGKILL;
	if (getrusage(RUSAGE_CHILDREN, &usage) < 0)
		return -1;
	message.ending.cpu_ns = nanoseconds(usage.ru_utime) + nanoseconds(usage.ru_stime);
	message.ending.largest_resident = (uint64_t)usage.ru_maxrss * 1024;
	return protocol_send(init->control, &message, NULL);
}

static int serve(struct init *init)
{
	while (!init->ended) {
		struct pollfd waits[] = { { .fd = init->control, .events = POLLIN },
					  { .fd = init->children, .events = POLLIN } };

		if (TEMP_FAILURE_RETRY(poll(waits, ARRAY_SIZE(waits), -1)) < 0)
			return -1;
		if ((waits[0].revents && obey(init) < 0) || (waits[1].revents && reap(init) < 0))
			return -1;
	}
	return finish(init);
}

int main(int argc, char **argv)
{
	struct init init = { .terminal = -1, .setup = PACKET_EMPTY };
	long control = argc == 2 ? strtol(argv[1], NULL, 10) : 0;

	/* Anywhere else, kill(-1) would hit all that the user runs. */
	if (getpid() != 1 || control < 3 || control > INT_MAX) {
		fputs("pinwrap-init: only pinwrap starts this, as PID 1 of a sandbox\n", stderr);
		return EXIT_FAILURE;
	}
	init.control = (int)control;
	if (seal_off(&init) == 0 && announce(&init) == 0 && prepare(&init) == 0 &&
	    serve(&init) == 0)
		return EXIT_SUCCESS;

	struct message failed = { .type = MESSAGE_FAILED, .failure = { init.step, errno } };

	protocol_send(init.control, &failed, NULL);
	return EXIT_FAILURE;
}
