#include "launcher/bwrap/child.h"

#include <signal.h>
#include <unistd.h>

#include "base/fd.h"
#include "base/loop.h"
#include "base/process.h"
#include "launcher/bwrap/diagnose.h"

enum {
	MAX_COMPLAINT = 16 * 1024
};

static const uint64_t exit_patience = SECOND;

int bwrap_child_start(struct bwrap_child *child, struct bwrap_call *call, int cgroup,
		      struct error *error)
{
	int ends[2];

	if (pipe2(ends, O_CLOEXEC | O_NONBLOCK) < 0)
		return error_errno(error, ERROR_IO, "can't prepare to start bwrap");
	child->errors = ends[0];

	AUTO(fd) int errors = ends[1];
	pid_t pid = process_spawn(&(struct process){ .program = call->argv.items[0],
						     .argv = call->argv.items,
						     .streams = { -1, -1, errors },
						     .inherited = call->fds.items,
						     .inherited_count = call->fds.count,
						     .own_session = true,
						     .cgroup = cgroup });

	if (pid < 0)
		return error_errno(error, ERROR_SANDBOX_UNAVAILABLE, "can't start %s",
				   call->argv.items[0]);
	child->pid = pid;
	child->pipes = call->pipes;
	call->pipes = BWRAP_PIPES_NONE;
	return 0;
}

/* Left to finish its set-up, bwrap reaps its own child. Only a stuck one is killed. */
static int reap(struct bwrap_child *child)
{
	struct pollfd hang_up = { .fd = child->errors };
	pid_t pid = child->pid;

	if (loop_poll(&hang_up, 1, clock_now() + exit_patience) <= 0)
		kill(-pid, SIGKILL);
	child->pid = 0;
	return process_wait(pid);
}

int bwrap_child_diagnose(struct bwrap_child *child, struct error *error)
{
	AUTO(buffer) struct buffer complaint = { 0 };
	int status = reap(child);

	fd_read_all(child->errors, MAX_COMPLAINT, &complaint);

	const char *text = complaint.data ? complaint.data : "";

	child->cannot_disable_userns |= diagnose_cannot_disable_userns(text);
	return diagnose_bwrap(text, status, error);
}

void bwrap_child_cleanup(struct bwrap_child *child)
{
	if (child->pid > 0)
		reap(child);
	fd_cleanup(&child->errors);
	fd_cleanup(&child->pipes.info);
	fd_cleanup(&child->pipes.block);
}
