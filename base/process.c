#include "base/process.h"

#include <linux/sched.h>
#include <sched.h>
#include <signal.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/fd.h"
#include "base/path.h"

enum {
	CHILD_STACK_SIZE = 64 * 1024
};

struct child {
	const struct process *process;
	int failures; /* takes the errno, and closes when the program starts */
};

static int arrange_descriptors(const struct process *process)
{
	for (int stream = 0; stream < 3; stream++) {
		int fd = process->streams[stream];

		if (fd < 0)
			fd = open("/dev/null", O_RDWR | O_CLOEXEC);
		if (fd < 0 || dup2(fd, stream) < 0 || fcntl(stream, F_SETFD, 0) < 0)
			return -1;
	}
	for (size_t i = 0; i < process->inherited_count; i++)
		if (fcntl(process->inherited[i], F_SETFD, 0) < 0)
			return -1;
	return 0;
}

/* It may share the parent's memory, so it makes system calls and nothing else. */
static int become(void *argument)
{
	static char *const nothing[] = { NULL };
	static const struct sigaction default_action = { .sa_handler = SIG_DFL };
	static const sigset_t no_signals;
	const struct child *child = argument;
	const struct process *process = child->process;

	for (int number = 1; number < NSIG; number++)
		sigaction(number, &default_action, NULL);
	if (arrange_descriptors(process) == 0 && (!process->own_session || setsid() >= 0) &&
	    sigprocmask(SIG_SETMASK, &no_signals, NULL) == 0)
		execve(process->program, process->argv,
		       process->environment ? process->environment : nothing);
	return fd_write_all(child->failures, &errno, sizeof(errno));
}

/* Sharing the memory saves copying its page tables. */
static pid_t start_here(struct child *child)
{
	/* On pinwrap's own stack, each of its pages would be probed. */
	AUTO(string) char *stack = xreallocarray(NULL, CHILD_STACK_SIZE, 1);

	return clone(become, stack + CHILD_STACK_SIZE, CLONE_VM | CLONE_VFORK | SIGCHLD, child);
}

/*
 * Moving a process into a cgroup waits for an RCU grace period, which outlasts a whole launch.
 * posix_spawn() can start one there only from glibc 2.39.
 */
static pid_t start_in_cgroup(struct child *child)
{
	struct clone_args arguments = { .flags = CLONE_INTO_CGROUP,
					.exit_signal = SIGCHLD,
					.cgroup = (unsigned)child->process->cgroup };
	pid_t pid = (pid_t)syscall(SYS_clone3, &arguments, sizeof(arguments));

	if (pid == 0)
		_exit(become(child));
	return pid;
}

pid_t process_spawn(const struct process *process)
{
	int ends[2], failure;

	if (pipe2(ends, O_CLOEXEC) < 0)
		return -1;

	AUTO(fd) int failures = ends[0];
	struct child child = { process, ends[1] };
	pid_t pid = process->cgroup > 0 ? start_in_cgroup(&child) : start_here(&child);

	fd_cleanup(&child.failures);
	if (pid < 0 || TEMP_FAILURE_RETRY(read(failures, &failure, sizeof(failure))) <= 0)
		return pid;
	process_wait(pid);
	errno = failure;
	return -1;
}

int process_wait(pid_t pid)
{
	int status;

	return TEMP_FAILURE_RETRY(waitpid(pid, &status, 0)) < 0 ? -1 : status;
}

char *process_companion(const char *name, struct error *error)
{
	/* Relative to the program, so that a build directory and a moved install both work. */
	static const char *const places[] = { ".", LIBEXEC_FROM_BINDIR };
	AUTO(string) char *self = fd_read_link(AT_FDCWD, "/proc/self/exe");
	AUTO(string) char *directory = path_parent(self ? self : "/");

	for (size_t i = 0; self && i < ARRAY_SIZE(places); i++) {
		AUTO(string) char *place = path_join(directory, places[i]);
		AUTO(string) char *path = path_join(place, name);

		if (access(path, X_OK) == 0)
			return STEAL(path);
	}
	error_errno(error, ERROR_SANDBOX_UNAVAILABLE, "can't find %s in %s or in %s from there",
		    name, directory, LIBEXEC_FROM_BINDIR);
	error_hint(error, "install pinwrap whole, with \"meson install\", and mount /proc");
	return NULL;
}

bool process_is_outside(const char *path, const char *directory)
{
	AUTO(string) char *clean = path_clean(path);
	AUTO(string) char *real = path[0] == '/' ? realpath(path, NULL) : NULL;

	return real && !path_within(real, directory) && !path_within(clean, directory);
}

char *process_safe_path(const char *directory)
{
	AUTO(strings) struct strings entries = { 0 };
	AUTO(strings) struct strings safe = { 0 };
	const char *path = getenv("PATH");

	strings_split(&entries, path ? path : "/usr/bin:/bin", ":");
	VEC_EACH (entry, &entries)
		if (process_is_outside(*entry, directory))
			strings_add(&safe, *entry);
	/* An empty one would mean the current directory. */
	return safe.count > 0 ? strings_join(&safe, ":") : xstrdup("/dev/null");
}
