#include "launcher/init/leader.h"

#include <errno.h>
#include <signal.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/fd.h"

/* Returns the master. The pair is of the sandbox's own /dev/pts, so it has a name inside. */
static int open_terminal(struct leader *leader)
{
	const struct setup *setup = &leader->setup.message.setup;
	AUTO(fd) int master = open("/dev/ptmx", O_RDWR | O_NOCTTY | O_NONBLOCK | O_CLOEXEC);

	if (master < 0 || unlockpt(master) < 0)
		return -1;
	leader->terminal = ioctl(master, TIOCGPTPEER, O_RDWR | O_NOCTTY | O_CLOEXEC);
	if (leader->terminal < 0 || ioctl(leader->terminal, TIOCSCTTY, 0) < 0 ||
	    ioctl(leader->terminal, TIOCSWINSZ, &setup->size) < 0)
		return -1;
	/* A pseudo-terminal takes all but a serial line's parity and character size. */
	if (tcsetattr(leader->terminal, TCSANOW, &setup->modes) < 0 && errno != EINVAL)
		return -1;
	return fd_steal(&master);
}

int leader_prepare(struct leader *leader, struct packet *prepared)
{
	leader->step = STEP_SETUP;
	if (protocol_receive(leader->control, &leader->setup) <= 0 ||
	    exec_spec_read(leader->setup.fds[SETUP_SPEC], &leader->spec) < 0)
		return -1;
	leader->step = STEP_DIRECTORY;
	if (chdir(leader->spec.directory) < 0)
		return -1;
	leader->step = STEP_TERMINAL;
	if (!leader->setup.message.setup.wants_terminal)
		return 0;
	prepared->fds[0] = open_terminal(leader);
	return prepared->fds[0] < 0 ? -1 : 0;
}

int leader_tell_prepared(struct leader *leader, struct packet *prepared)
{
	leader->step = STEP_START;
	prepared->message = (struct message){ .type = MESSAGE_PREPARED, .leader = getpid() };
	return protocol_send(leader->control, &prepared->message, prepared->fds);
}

static int start(struct leader *leader)
{
	int *given = leader->setup.fds, listeners = leader->filter->listeners;
	struct start start = { .setup = &leader->setup.message.setup,
			       .spec = &leader->spec,
			       .filter = &leader->filter->program,
			       .wants_listener = listeners >= 0,
			       .control = listeners >= 0 ? listeners : leader->control,
			       .pipes = &leader->pipes,
			       .foreground = leader->in_foreground ? leader->terminal : -1 };

	for (int stream = 0; stream < 3; stream++) {
		const char *device = start.setup->devices[stream];

		if (*device)
			given[stream] = open(device, O_RDWR | O_CLOEXEC);
		if (*device && given[stream] < 0)
			return -1;
		start.streams[stream] = given[stream] >= 0 ? given[stream] : leader->terminal;
	}
	leader->command = start_command(&start, &leader->ending.exec_errno);
	leader->foreground_group = leader->command;
	packet_cleanup(&leader->setup);
	VEC_EACH (pipe, &leader->pipes)
		fd_cleanup(&pipe->fd);
	if (leader->command < 0)
		return -1;
	if (!start.setup->announces_start || leader->ending.exec_errno)
		return 0;
	return protocol_send(leader->control, &(struct message){ .type = MESSAGE_STARTED }, NULL);
}

static void move_to_foreground(struct leader *leader)
{
	if (leader->command > 0 && !leader->in_foreground &&
	    tcsetpgrp(leader->terminal, leader->foreground_group) < 0)
		tcsetpgrp(leader->terminal, getpgid(leader->command));
	leader->in_foreground = true;
}

static void move_to_background(struct leader *leader)
{
	if (leader->in_foreground) {
		leader->foreground_group = tcgetpgrp(leader->terminal);
		tcsetpgrp(leader->terminal, getpid());
	}
	leader->in_foreground = false;
}

static void pass_signal(const struct leader *leader, int number, enum signal_target target)
{
	if (leader->command <= 0 || leader->ended || target == TARGET_ALL)
		return;

	pid_t group = getpgid(leader->command);
	bool has_own_group = group > 1 && group != getpid();

	kill(target == TARGET_GROUP && has_own_group ? -group : leader->command, number);
}

int leader_obey(struct leader *leader, struct packet *packet)
{
	const struct message *message = &packet->message;

	if (message->type == MESSAGE_START && leader->started == 0) {
		leader->started = message->started;
		return leader->spec.argv.count > 0 ? start(leader) : 0;
	}
	if (message->type == MESSAGE_PIPE && leader->started == 0)
		VEC_PUSH(&leader->pipes,
			 (struct placement){ fd_steal(&packet->fds[0]), message->descriptor });
	else if (message->type == MESSAGE_SIGNAL)
		pass_signal(leader, message->signal.number, message->signal.target);
	else if (message->type == MESSAGE_FOREGROUND)
		move_to_foreground(leader);
	else if (message->type == MESSAGE_BACKGROUND)
		move_to_background(leader);
	return 0;
}

int leader_note(struct leader *leader, pid_t pid, int status)
{
	bool is_command = pid == leader->command && !leader->ended;

	if (WIFSTOPPED(status)) {
		struct message stopped = { .type = MESSAGE_STOPPED,
					   .signal.number = WSTOPSIG(status) };

		return is_command ? protocol_send(leader->control, &stopped, NULL) : 0;
	}
	if (WIFSIGNALED(status) && WTERMSIG(status) == SIGXFSZ)
		leader->ending.file_too_large = true;
	if (is_command) {
		leader->ended = true;
		leader->ending.status = status;
		leader->ending.wall_ns = clock_now() - leader->started;
	}
	return 0;
}

static uint64_t nanoseconds(struct timeval time)
{
	return (uint64_t)time.tv_sec * SECOND + (uint64_t)time.tv_usec * MICROSECOND;
}

/* The last field is the newest pid in the namespace of whoever reads it. */
static pid_t newest_pid(void)
{
	AUTO(fd) int fd = open("/proc/loadavg", O_RDONLY | O_CLOEXEC);
	char text[128] = "";
	const char *last = read(fd, text, sizeof(text) - 1) > 0 ? strrchr(text, ' ') : NULL;

	return last ? (pid_t)strtol(last, NULL, 10) : 0;
}

int leader_tell_ending(struct leader *leader)
{
	struct message message = { .type = MESSAGE_ENDED, .ending = leader->ending };
	struct rusage usage;

	if (getrusage(RUSAGE_CHILDREN, &usage) < 0)
		return -1;
	message.ending.cpu_ns = nanoseconds(usage.ru_utime) + nanoseconds(usage.ru_stime);
	message.ending.largest_resident = (uint64_t)usage.ru_maxrss * 1024;
	message.ending.faults = (uint64_t)usage.ru_minflt;
	message.ending.has_forked = leader->command > 0 && newest_pid() > leader->command;
	return protocol_send(leader->control, &message, NULL);
}

void leader_tell_failure(const struct leader *leader)
{
	struct message failed = { .type = MESSAGE_FAILED, .failure = { leader->step, errno } };

	protocol_send(leader->control, &failed, NULL);
}

bool leader_has_children(void)
{
	return waitid(P_ALL, 0, &(siginfo_t){ 0 }, WEXITED | WNOHANG | WNOWAIT | __WALL) == 0;
}
