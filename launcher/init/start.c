#include "launcher/init/start.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sched.h>
#include <signal.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/text.h"

enum {
	EXIT_NOT_EXECUTABLE = 126,
	EXIT_NOT_FOUND = 127,
	CHILD_STACK_SIZE = 32 * 1024,
};

/* The child shares the init's memory until it executes, and leaves its errors here. */
struct attempt {
	const struct start *start;
	struct strings programs;
	VEC(int) held; /* in the child's table: the control socket, then each pipe */
	int setup_errno;
	int exec_errno;
};

static const char *search_path(const struct strings *environment)
{
	VEC_EACH (variable, environment)
		if (text_starts_with(*variable, "PATH="))
			return *variable + strlen("PATH=");
	return "/usr/bin:/bin";
}

static void list_programs(const struct exec_spec *spec, struct strings *programs)
{
	const char *name = spec->argv.items[0];

	if (strchr(name, '/') || !*name) {
		strings_add(programs, name);
		return;
	}
	for (const char *entry = search_path(&spec->environment);; entry++) {
		int length = (int)strcspn(entry, ":");

		strings_take(programs,
			     xasprintf("%.*s%s%s", length, entry, length ? "/" : "", name));
		entry += length;
		if (!*entry)
			return;
	}
}

/* Not execvp(), which hands a file of an unknown format to the shell. Returns the errno. */
static int execute(const struct exec_spec *spec, const struct strings *programs)
{
	static char *const nothing[] = { NULL };
	bool searching = !strchr(spec->argv.items[0], '/');
	int failure = ENOENT;

	VEC_EACH (program, programs) {
		execve(*program, spec->argv.items,
		       spec->environment.items ? spec->environment.items : nothing);
		if (!searching || (errno != EACCES && errno != ENOENT && errno != ENOTDIR))
			return errno;
		/* A directory on PATH that can't be searched doesn't hold the program. */
		if (errno == EACCES && access(*program, F_OK) == 0)
			failure = EACCES;
	}
	return failure;
}

static int lower_limit(unsigned resource, rlim_t value)
{
	struct rlimit limit;

	if (value == RLIM_INFINITY)
		return 0;
	if (getrlimit(resource, &limit) < 0)
		return -1;
	if (value < limit.rlim_max)
		limit.rlim_max = value;
	limit.rlim_cur = limit.rlim_max;
	return setrlimit(resource, &limit);
}

/* A client of `exec` may have a higher limit than the sandbox was started with. */
static int set_file_limit(struct rlimit wanted)
{
	struct rlimit limit;

	if (getrlimit(RLIMIT_NOFILE, &limit) < 0)
		return -1;
	if (wanted.rlim_max < limit.rlim_max)
		limit.rlim_max = wanted.rlim_max;
	limit.rlim_cur = wanted.rlim_cur < limit.rlim_max ? wanted.rlim_cur : limit.rlim_max;
	return setrlimit(RLIMIT_NOFILE, &limit);
}

static int set_limits(const struct setup *setup)
{
	const struct process_limits *limits = &setup->limits;

	if (lower_limit(RLIMIT_FSIZE, limits->file_size) < 0 ||
	    lower_limit(RLIMIT_NPROC, limits->processes) < 0 ||
	    lower_limit(RLIMIT_STACK, limits->stack) < 0)
		return -1;
	if (setup->wants_small_pages && prctl(PR_SET_THP_DISABLE, 1, 0, 0, 0) < 0)
		return -1;
	return limits->open_files == RLIM_INFINITY ? set_file_limit(setup->files)
						   : lower_limit(RLIMIT_NOFILE, limits->open_files);
}

static int restore_signals(uint64_t ignored)
{
	sigset_t none;

	for (int number = 1; number < NSIG; number++)
		if (ignored >> (number - 1) & 1)
			signal(number, SIG_IGN);
	sigemptyset(&none);
	return sigprocmask(SIG_SETMASK, &none, NULL);
}

/* Whatever is still needed and has a pipe's number moves away first. */
static int place_pipes(struct attempt *attempt)
{
	const struct placements *pipes = attempt->start->pipes;

	for (size_t i = 0; i < pipes->count; i++) {
		int number = pipes->items[i].number;

		VEC_EACH (fd, &attempt->held) {
			if (*fd == number)
				*fd = fcntl(number, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
			if (*fd < 0)
				return -1;
		}
		if (dup2(attempt->held.items[i + 1], number) < 0)
			return -1;
	}
	return 0;
}

static int prepare(struct attempt *attempt)
{
	const struct start *start = attempt->start;
	const struct setup *setup = start->setup;

	if (setpgid(0, 0) < 0)
		return -1;
	if (start->foreground >= 0 && tcsetpgrp(start->foreground, getpid()) < 0)
		return -1;
	for (int stream = 0; stream < 3; stream++)
		if (dup2(start->streams[stream], stream) < 0)
			return -1;
	if (place_pipes(attempt) < 0 || set_limits(setup) < 0)
		return -1;
	return restore_signals(setup->ignored_signals);
}

/* The child sends it itself: its execve will wait for an answer, and the init for that execve. */
static int load_with_listener(const struct sock_fprog *program, int control)
{
	/* From Linux 5.19, no signal interrupts a call that the listener has picked up. */
	const unsigned long wait_killable = 1UL << 5;
	int fds[MESSAGE_SLOTS];
	long listener = syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER,
				SECCOMP_FILTER_FLAG_NEW_LISTENER | wait_killable, program);

	if (listener < 0 && errno == EINVAL)
		listener = syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER,
				   SECCOMP_FILTER_FLAG_NEW_LISTENER, program);
	if (listener < 0)
		return -1;
	for (size_t slot = 0; slot < MESSAGE_SLOTS; slot++)
		fds[slot] = slot == 0 ? (int)listener : -1;
	return protocol_send(control, &(struct message){ .type = MESSAGE_LISTENING }, fds);
}

static int load_filter(const struct start *start, int control)
{
	const struct buffer *filter = start->filter;
	struct sock_fprog program = { (unsigned short)(filter->length / sizeof(struct sock_filter)),
				      (void *)filter->data };

	if (start->wants_listener)
		return load_with_listener(&program, control);
	return filter->length == 0 ? 0 : prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &program);
}

static int become_command(void *argument)
{
	struct attempt *attempt = argument;

	if (prepare(attempt) < 0 || load_filter(attempt->start, attempt->held.items[0]) < 0) {
		attempt->setup_errno = errno;
		return EXIT_FAILURE;
	}
	attempt->exec_errno = execute(attempt->start->spec, &attempt->programs);
	return attempt->exec_errno == ENOENT ? EXIT_NOT_FOUND : EXIT_NOT_EXECUTABLE;
}

pid_t start_command(const struct start *start, int *exec_errno)
{
	AUTO(string) char *stack = xreallocarray(NULL, CHILD_STACK_SIZE, 1);
	struct attempt attempt = { .start = start };

	list_programs(start->spec, &attempt.programs);
	VEC_PUSH(&attempt.held, start->control);
	VEC_EACH (pipe, start->pipes)
		VEC_PUSH(&attempt.held, pipe->fd);

	pid_t pid = clone(become_command, stack + CHILD_STACK_SIZE,
			  CLONE_VM | CLONE_VFORK | SIGCHLD, &attempt);
	int failure = pid < 0 ? errno : attempt.setup_errno;

	strings_cleanup(&attempt.programs);
	free(attempt.held.items);
	*exec_errno = attempt.exec_errno;
	errno = failure;
	return failure ? -1 : pid;
}
