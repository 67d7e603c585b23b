#include "launcher/init/subreaper.h"

#include <errno.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/fd.h"
#include "launcher/init/descendants.h"

enum {
	PIPE_SIZE = 64 * 1024
};

struct subreaper {
	struct leader leader;
	int signals;          /* a signalfd, once the command starts */
	bool ends_all;        /* nothing may outlive the command */
	struct packet orphan; /* RELEASE, with the output that nobody else will read */
};

/* The init holds the streams of its own command, and the owner's socket. */
static int close_others(const struct leader *leader)
{
	const int kept[] = { leader->control, leader->filter->listeners };

	return fd_close_others(STDERR_FILENO + 1, kept, ARRAY_SIZE(kept));
}

/* Not sooner: until then, the TERM that stops the sandbox is to end this process. */
static int block_signals(struct subreaper *subreaper)
{
	sigset_t all;

	sigfillset(&all);
	subreaper->signals = signalfd(-1, &all, SFD_CLOEXEC | SFD_NONBLOCK);
	return subreaper->signals < 0 ? -1 : sigprocmask(SIG_SETMASK, &all, NULL);
}

static void take_signals(struct subreaper *subreaper)
{
	struct signalfd_siginfo taken[16];
	ssize_t length = read(subreaper->signals, taken, sizeof(taken));

	for (ssize_t i = 0; i < length / (ssize_t)sizeof(*taken); i++) {
		if ((int)taken[i].ssi_signo != SUBREAPER_EVICTED || taken[i].ssi_pid != 1 ||
		    (uint32_t)taken[i].ssi_int >= EVICTION_CAUSE_COUNT)
			continue;
		subreaper->leader.ending.evicted = (uint32_t)taken[i].ssi_int;
		subreaper->ends_all = true;
	}
}

static int reap(struct subreaper *subreaper)
{
	take_signals(subreaper);
	for (int count = 0; count < REAP_BATCH; count++) {
		int status;
		pid_t pid = waitpid(-1, &status, WNOHANG | WUNTRACED | __WALL);

		if (pid <= 0)
			return 0;
		if (leader_note(&subreaper->leader, pid, status) < 0)
			return -1;
	}
	return raise(SIGCHLD);
}

/* Each round kills at least one child, whose own children then come here. */
static void kill_all(struct subreaper *subreaper)
{
	while (leader_has_children()) {
		int status;

		descendants_signal(getpid(), SIGKILL);
		for (int flags = 0, pid; (pid = waitpid(-1, &status, flags | __WALL)) > 0;
		     flags = WNOHANG)
			leader_note(&subreaper->leader, pid, status);
	}
}

static int obey(struct subreaper *subreaper)
{
	AUTO(packet) struct packet packet = PACKET_EMPTY;
	const struct message *message = &packet.message;
	struct leader *leader = &subreaper->leader;

	if (protocol_receive(leader->control, &packet) <= 0)
		return -1;
	if (message->type == MESSAGE_START && block_signals(subreaper) < 0)
		return -1;
	if (message->type == MESSAGE_RELEASE) {
		subreaper->orphan = packet;
		packet = (struct packet)PACKET_EMPTY;
		fd_cleanup(&leader->control);
		return 0;
	}
	if (message->type != MESSAGE_SIGNAL || message->signal.target != TARGET_ALL)
		return leader_obey(leader, &packet);
	subreaper->ends_all |= protocol_signal_ends(message->signal.number);
	if (message->signal.number == SIGKILL)
		kill_all(subreaper);
	else
		descendants_signal(getpid(), message->signal.number);
	return 0;
}

/* A server that writes to a pipe with no reader would die of it. */
static void discard(int *output)
{
	AUTO(string) char *bytes = xreallocarray(NULL, PIPE_SIZE, 1);
	ssize_t length = read(*output, bytes, PIPE_SIZE);

	if (length == 0 || (length < 0 && errno != EAGAIN))
		fd_cleanup(output);
}

static int step(struct subreaper *subreaper)
{
	int *outputs = subreaper->orphan.fds;
	struct pollfd waits[2 + MESSAGE_SLOTS] = { { subreaper->leader.control, POLLIN, 0 },
						   { subreaper->signals, POLLIN, 0 } };

	for (size_t slot = 0; slot < MESSAGE_SLOTS; slot++)
		waits[2 + slot] = (struct pollfd){ outputs[slot], POLLIN, 0 };
	if (TEMP_FAILURE_RETRY(poll(waits, ARRAY_SIZE(waits), -1)) < 0)
		return -1;
	for (size_t slot = 0; slot < MESSAGE_SLOTS; slot++)
		if (waits[2 + slot].revents)
			discard(&outputs[slot]);
	if (waits[0].revents && obey(subreaper) < 0)
		return -1;
	return waits[1].revents ? reap(subreaper) : 0;
}

static int lead(struct subreaper *subreaper)
{
	struct leader *leader = &subreaper->leader;
	AUTO(packet) struct packet prepared = PACKET_EMPTY;

	if (close_others(leader) < 0 || setsid() < 0 || prctl(PR_SET_CHILD_SUBREAPER, 1) < 0 ||
	    leader_prepare(leader, &prepared) < 0 || leader_tell_prepared(leader, &prepared) < 0)
		return -1;
	packet_cleanup(&prepared);
	while (!leader->ended)
		if (step(subreaper) < 0)
			return -1;
	/* The init sends that signal before it kills. */
	take_signals(subreaper);
	if (subreaper->ends_all)
		kill_all(subreaper);
	leader->ending.lingers = leader_has_children();
	return leader_tell_ending(leader);
}

_Noreturn void subreaper_main(int control, const struct command_filter *filter)
{
	struct subreaper subreaper = { .leader = LEADER_OF(control, filter),
				       .signals = -1,
				       .orphan = PACKET_EMPTY };
	int result = lead(&subreaper);

	if (result < 0)
		leader_tell_failure(&subreaper.leader);
	subreaper.ends_all = false;
	fd_cleanup(&subreaper.leader.terminal);
	while (result == 0 && !subreaper.ends_all && leader_has_children())
		result = step(&subreaper);
	kill_all(&subreaper);
	_exit(EXIT_SUCCESS);
}
