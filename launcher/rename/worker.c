#include "launcher/rename/worker.h"

#include <linux/nsfs.h>
#include <sched.h>
#include <signal.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/fd.h"
#include "base/path.h"
#include "base/process.h"
#include "launcher/rename/movable.h"

enum {
	LONGEST_CAUSE = 2 * PATH_MAX
};

static int enter(int mount_namespace)
{
	AUTO(fd) int owner = ioctl(mount_namespace, NS_GET_USERNS);

	return owner < 0 || setns(owner, CLONE_NEWUSER) < 0 ? -1
							    : setns(mount_namespace, CLONE_NEWNS);
}

/* It must not keep the owner's pipes, locks and name alive. */
static int close_others(const struct operands *operands, int socket)
{
	int kept[] = { socket, -1, -1 };

	for (size_t i = 0; i < operands->list.count; i++)
		kept[i + 1] = operands->list.items[i].parent;
	return fd_close_others(0, kept, ARRAY_SIZE(kept));
}

/* Last, since a change of namespace clears the signal for the parent's death. */
static int end_on_term(pid_t parent)
{
	sigset_t others;

	sigfillset(&others);
	sigdelset(&others, SIGTERM);
	signal(SIGTERM, SIG_DFL);
	if (prctl(PR_SET_PDEATHSIG, SIGTERM) < 0 || getppid() != parent)
		return -1;
	return sigprocmask(SIG_SETMASK, &others, NULL);
}

static int set_up(const struct operands *operands, struct worker_options options, int socket,
		  pid_t parent)
{
	/* What a terminal or a supervisor sends to pinwrap's whole group must not cut it short. */
	if (setsid() < 0 || (enter(options.mount_namespace) < 0 && options.must_enter) ||
	    close_others(operands, socket) < 0 || prctl(PR_SET_DUMPABLE, 0) < 0)
		return -1;
	return end_on_term(parent);
}

static int work_on(const struct operand *operand, struct error *error)
{
	const char *name = path_name(operand->path);
	int movable = movable_test(operand->parent, name, operand->path, error);

	return movable == 0 ? movable_make(operand->parent, name, operand->path, error) : movable;
}

static int test(const struct operand *operand, struct error *error)
{
	AUTO(error) struct error unknown = { 0 };

	if (movable_test(operand->parent, path_name(operand->path), operand->path, &unknown) != 0)
		return 0;
	return error_set(error, ERROR_IO, "%s is in an overlay's lower layer", operand->path);
}

static int work(const struct operands *operands, struct worker_options options, int socket,
		pid_t parent, struct error *error)
{
	if (set_up(operands, options, socket, parent) < 0)
		return error_errno(error, ERROR_IO, "can't enter the sandbox");
	VEC_EACH (operand, &operands->list)
		if ((options.only_tests ? test : work_on)(operand, error) < 0)
			return -1;
	return 0;
}

static void tell(int socket, const struct error *error)
{
	AUTO(buffer) struct buffer cause = { 0 };

	VEC_EACH (fault, &error->faults)
		buffer_printf(&cause, "%s%s", cause.length ? "; " : "", fault->message);
	send(socket, cause.data, cause.length, MSG_NOSIGNAL | MSG_DONTWAIT);
}

int worker_start(struct worker *worker, const struct operands *operands,
		 struct worker_options options)
{
	struct error error = { 0 };
	pid_t parent = getpid();
	int ends[2];

	if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) < 0)
		return -1;

	pid_t pid = fork();

	if (pid == 0) {
		if (work(operands, options, ends[1], parent, &error) < 0)
			tell(ends[1], &error);
		_exit(EXIT_SUCCESS);
	}
	fd_cleanup(&ends[1]);
	if (pid < 0) {
		fd_cleanup(&ends[0]);
		return -1;
	}
	*worker = (struct worker){ pid, ends[0] };
	return 0;
}

void worker_cancel(const struct worker *worker)
{
	kill(worker->pid, SIGTERM);
}

char *worker_finish(struct worker *worker)
{
	char cause[LONGEST_CAUSE + 1] = "";
	int status = process_wait(worker->pid);
	bool has_failed = recv(worker->socket, cause, LONGEST_CAUSE, MSG_DONTWAIT) > 0;

	worker->pid = 0;
	fd_cleanup(&worker->socket);
	if (has_failed)
		return xstrdup(cause);
	if (status == 0 || (WIFSIGNALED(status) && WTERMSIG(status) == SIGTERM))
		return NULL;
	return xstrdup(
		"the copy was killed; some entries may now be in a directory named .pinwrap-rename-*");
}
