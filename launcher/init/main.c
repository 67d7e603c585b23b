/*
 * PID 1 of a sandbox: leads the command of `run`, forks a subreaper for each of `exec`, and reaps
 * orphans. The kernel keeps the sandbox's own signals away from it.
 */
#include <errno.h>
#include <limits.h>
#include <linux/filter.h>
#include <poll.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/fd.h"
#include "launcher/init/descendants.h"
#include "launcher/init/landlock.h"
#include "launcher/init/subreaper.h"

struct init {
	struct leader leader;
	struct command_filter filter;
	int children; /* a signalfd */
	VEC(pid_t) subreapers;
	bool is_suspended;
	bool is_ending; /* all were told to end, so no command may enter */
};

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

static int announce(struct leader *leader)
{
	AUTO(packet) struct packet ready = PACKET_EMPTY;
	int *fds = ready.fds;

	leader->step = STEP_NAMESPACES;
	fds[READY_SEGMENTS] = open("/proc/sysvipc/shm", O_RDONLY | O_CLOEXEC);
	fds[READY_ROOT] = open("/", O_PATH | O_CLOEXEC);
	fds[READY_MOUNT_NAMESPACE] = open("/proc/self/ns/mnt", O_RDONLY | O_CLOEXEC);
	fds[READY_NETWORK_NAMESPACE] = open("/proc/self/ns/net", O_RDONLY | O_CLOEXEC);
	if (fds[READY_ROOT] < 0 || fds[READY_MOUNT_NAMESPACE] < 0 ||
	    fds[READY_NETWORK_NAMESPACE] < 0)
		return -1;
	ready.message.type = MESSAGE_READY;
	return protocol_send(leader->control, &ready.message, fds);
}

/* SETUP comes once every mount is in place, so no path is looked at before it. */
static int prepare(struct init *init)
{
	const size_t max_code = BPF_MAXINSNS * sizeof(struct sock_filter);
	struct leader *leader = &init->leader;
	const struct setup *setup = &leader->setup.message.setup;
	const int *given = leader->setup.fds;
	AUTO(packet) struct packet prepared = PACKET_EMPTY;

	if (leader_prepare(leader, &prepared) < 0)
		return -1;
	leader->step = STEP_SETUP;
	init->filter.listeners = setup->wants_listener ? leader->control : -1;
	if (given[SETUP_FILTER] >= 0 &&
	    fd_read_all(given[SETUP_FILTER], max_code, &init->filter.program) < 0)
		return -1;
	leader->step = STEP_SOCKETS;
	if (setup->scopes_sockets && landlock_scope_sockets() < 0)
		return -1;
	return leader_tell_prepared(leader, &prepared);
}

static pid_t *find_subreaper(const struct init *init, pid_t pid)
{
	VEC_EACH (subreaper, &init->subreapers)
		if (*subreaper == pid)
			return subreaper;
	return NULL;
}

static void enter(struct init *init, int client)
{
	if (init->is_ending)
		return;

	pid_t pid = fork();

	if (pid == 0)
		subreaper_main(client, &init->filter);
	if (pid > 0)
		VEC_PUSH(&init->subreapers, pid);
	else
		leader_tell_failure(&(struct leader){ .control = client, .step = STEP_START });
}

static void evict(const struct init *init, pid_t top, enum eviction_cause cause)
{
	bool has_subreaper = find_subreaper(init, top) != NULL;

	if (has_subreaper)
		sigqueue(top, SUBREAPER_EVICTED, (union sigval){ .sival_int = (int)cause });
	descendants_signal(top, SIGKILL);
	if (!has_subreaper)
		kill(top, SIGKILL);
}

static int signal_all(struct init *init, int number)
{
	kill(-1, number);
	init->is_ending |= protocol_signal_ends(number);
	if (number == SIGSTOP || number == SIGCONT)
		init->is_suspended = number == SIGSTOP;
	return 0;
}

static int obey(struct init *init)
{
	AUTO(packet) struct packet packet = PACKET_EMPTY;
	const struct message *message = &packet.message;

	if (protocol_receive(init->leader.control, &packet) <= 0)
		return -1;
	if (message->type == MESSAGE_SIGNAL && message->signal.target == TARGET_ALL)
		return signal_all(init, message->signal.number);
	if (message->type == MESSAGE_ENTER)
		enter(init, packet.fds[0]);
	else if (message->type == MESSAGE_EVICT)
		evict(init, message->eviction.top, message->eviction.cause);
	return leader_obey(&init->leader, &packet);
}

/* A command can stop or kill a subreaper, which has its user. Neither frees it of its limits. */
static void note_subreaper(struct init *init, pid_t *subreaper, int status)
{
	if (WIFSTOPPED(status)) {
		if (!init->is_suspended)
			kill(*subreaper, SIGCONT);
		return;
	}
	if (WIFSIGNALED(status) && !init->is_ending)
		descendants_signal(*subreaper, SIGKILL);
	*subreaper = init->subreapers.items[--init->subreapers.count];
}

static int reap(struct init *init)
{
	struct signalfd_siginfo info;

	if (read(init->children, &info, sizeof(info)) < 0)
		return -1;
	for (int count = 0; count < REAP_BATCH && !init->leader.ended; count++) {
		int status;
		pid_t pid = waitpid(-1, &status, WNOHANG | WUNTRACED | __WALL);
		pid_t *subreaper = find_subreaper(init, pid);

		if (pid <= 0)
			return 0;
		if (subreaper)
			note_subreaper(init, subreaper, status);
		else if (leader_note(&init->leader, pid, status) < 0)
			return -1;
	}
	return init->leader.ended ? 0 : raise(SIGCHLD);
}

/* Exiting would kill the rest as well, but what they used would be lost. */
static int finish(struct leader *leader)
{
	/* kill(-1) walks every process of the machine, which most runs can do without. */
	if (leader_has_children())
		kill(-1, SIGKILL);
	for (int status; waitpid(-1, &status, __WALL) > 0;)
		leader->ending.survivors += WIFSIGNALED(status) && WTERMSIG(status) == SIGKILL;
	if (leader->command == 0)
		leader->ending.wall_ns = clock_now() - leader->started;
	return leader_tell_ending(leader);
}

/* A sandbox with no command of its own ends with its last process, once they were told to. */
static bool is_over(const struct init *init)
{
	if (init->leader.command > 0)
		return init->leader.ended;
	return init->is_ending && !leader_has_children();
}

static int serve(struct init *init)
{
	while (!is_over(init)) {
		struct pollfd waits[] = { { .fd = init->leader.control, .events = POLLIN },
					  { .fd = init->children, .events = POLLIN } };

		if (TEMP_FAILURE_RETRY(poll(waits, ARRAY_SIZE(waits), -1)) < 0)
			return -1;
		if ((waits[0].revents && obey(init) < 0) || (waits[1].revents && reap(init) < 0))
			return -1;
	}
	if (init->subreapers.count > 0)
		protocol_send(init->leader.control, &(struct message){ .type = MESSAGE_CLOSING },
			      NULL);
	return finish(&init->leader);
}

int main(int argc, char **argv)
{
	struct init init = { 0 };
	long control = argc == 2 ? strtol(argv[1], NULL, 10) : 0;

	/* Anywhere else, kill(-1) would hit all that the user runs. */
	if (getpid() != 1 || control < 3 || control > INT_MAX) {
		fputs("pinwrap-init: only pinwrap starts this, as PID 1 of a sandbox\n", stderr);
		return EXIT_FAILURE;
	}
	init.leader = LEADER_OF((int)control, &init.filter);
	if (seal_off(&init) == 0 && announce(&init.leader) == 0 && prepare(&init) == 0 &&
	    serve(&init) == 0)
		return EXIT_SUCCESS;
	leader_tell_failure(&init.leader);
	/* The launcher is still setting up, and would stumble over an end before it reads why. */
	if (init.leader.step == STEP_DIRECTORY)
		TEMP_FAILURE_RETRY(poll(&(struct pollfd){ .fd = (int)control }, 1, -1));
	return EXIT_FAILURE;
}
