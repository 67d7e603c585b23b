#include "launcher/supervise/sandbox.h"

#include <poll.h>
#include <signal.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/fd.h"
#include "base/process.h"
#include "launcher/bwrap/diagnose.h"

enum {
	MAX_COMPLAINT = 16 * 1024,
	SETUP_PATIENCE_MS = 1000,
};

/*
 * No parent-death signal: killed at the wrong moment, bwrap leaves a child that waits for ever.
 * The init ends the sandbox instead, when it finds the control socket closed.
 */
int sandbox_spawn(struct sandbox *sandbox, struct bwrap_call *call, int cgroup, struct error *error)
{
	int ends[2];

	sandbox->control = fd_steal(&call->control);
	if (setsockopt(sandbox->control, SOL_SOCKET, SO_PASSCRED, &(int){ 1 }, sizeof(int)) < 0 ||
	    pipe2(ends, O_CLOEXEC | O_NONBLOCK) < 0)
		return error_errno(error, ERROR_IO, "can't prepare to start bwrap");
	sandbox->complaints = ends[0];

	AUTO(fd) int complaints = ends[1];
	struct process process = { .program = call->program,
				   .argv = call->argv.items,
				   .streams = { -1, -1, complaints },
				   .inherited = call->fds.items,
				   .inherited_count = call->fds.count,
				   .own_session = true,
				   .cgroup = cgroup };

	sandbox->bwrap = process_spawn(&process);
	if (sandbox->bwrap < 0)
		return error_errno(error, ERROR_SANDBOX_UNAVAILABLE, "can't start %s",
				   call->program);
	bwrap_call_release(call);
	return 0;
}

/* Returns bwrap's wait status. */
static int reap_bwrap(struct sandbox *sandbox)
{
	struct pollfd hang_up = { .fd = sandbox->complaints };
	pid_t bwrap = sandbox->bwrap;

	fd_cleanup(&sandbox->control);
	/* Left to finish its set-up, bwrap reaps its own child. Only a stuck one is killed. */
	if (sandbox->init < 0 && poll(&hang_up, 1, SETUP_PATIENCE_MS) == 0)
		kill(-bwrap, SIGKILL);
	sandbox->bwrap = 0;
	return process_wait(bwrap);
}

static int explain_silence(struct sandbox *sandbox, struct error *error)
{
	AUTO(buffer) struct buffer complaint = { 0 };
	int status = reap_bwrap(sandbox);

	fd_read_all(sandbox->complaints, MAX_COMPLAINT, &complaint);
	return diagnose_bwrap(complaint.data ? complaint.data : "", status, error);
}

int sandbox_failure(const struct message *message, const char *directory, struct error *error)
{
	static const char *const tasks[STEP_COUNT] = {
		[STEP_SETUP] = "read its orders",
		[STEP_TERMINAL] = "open a terminal",
		[STEP_SOCKETS] = "shut out the host's abstract sockets",
		[STEP_NAMESPACES] = "open its namespaces",
		[STEP_START] = "run the command",
	};

	errno = message->failure.number;
	if (message->failure.step == STEP_DIRECTORY) {
		error_errno(error, ERROR_TARGET_INVALID, "can't enter %s in the sandbox",
			    directory);
		error_path(error, directory);
		return error_hint(error, "start in a directory that the sandbox can see");
	}
	error_errno(error, ERROR_SANDBOX_UNAVAILABLE, "the sandbox's init can't %s",
		    tasks[message->failure.step]);
	return error_hint(error, "\"pinwrap doctor\" tries each feature on this machine");
}

int sandbox_accept(struct sandbox *sandbox, const char *directory, struct error *error)
{
	const struct message *message = &sandbox->ready.message;
	int received = protocol_receive(sandbox->control, &sandbox->ready);

	if (received == 0)
		return explain_silence(sandbox, error);
	if (received > 0 && message->type == MESSAGE_FAILED)
		return sandbox_failure(message, directory, error);
	if (received < 0 || message->type != MESSAGE_READY) {
		error_set(error, ERROR_SANDBOX_UNAVAILABLE, "can't understand the sandbox's init");
		return error_hint(error, "install pinwrap and pinwrap-init from one build");
	}
	sandbox->init = (int)syscall(SYS_pidfd_open, sandbox->ready.sender, 0);
	if (sandbox->init < 0)
		return error_errno(error, ERROR_SANDBOX_UNAVAILABLE, "can't watch the sandbox");
	return 0;
}

void sandbox_tell(const struct sandbox *sandbox, enum message_type type)
{
	protocol_send(sandbox->control, &(struct message){ .type = type }, NULL);
}

void sandbox_start(const struct sandbox *sandbox, uint64_t moment)
{
	struct message message = { .type = MESSAGE_START, .started = moment };

	protocol_send(sandbox->control, &message, NULL);
}

void sandbox_signal(const struct sandbox *sandbox, int number, enum signal_target target)
{
	struct message message = { .type = MESSAGE_SIGNAL, .signal = { number, target } };

	protocol_send(sandbox->control, &message, NULL);
}

void sandbox_kill(const struct sandbox *sandbox)
{
	struct pollfd gone = { .fd = sandbox->init, .events = POLLIN };

	if (sandbox->init >= 0 &&
	    syscall(SYS_pidfd_send_signal, sandbox->init, SIGKILL, NULL, 0) == 0)
		TEMP_FAILURE_RETRY(poll(&gone, 1, -1));
}

/*
 * Whoever lets go of a mount namespace last waits while it is taken apart, which is a tenth of a
 * short run. A socket that is sent to itself with the namespace is let go of by the kernel's
 * garbage collector instead, in the background, as soon as both `ends` are closed.
 */
static void leave_to_kernel(const struct packet *ready, int ends[2])
{
	int fds[MESSAGE_SLOTS];

	if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) < 0)
		return;
	for (size_t slot = 0; slot < MESSAGE_SLOTS; slot++)
		fds[slot] = slot == 0 ? ready->fds[READY_MOUNT_NAMESPACE] : -1;
	fds[1] = ends[0];
	protocol_send(ends[1], &ready->message, fds);
}

void sandbox_cleanup(struct sandbox *sandbox)
{
	int keepers[2] = { -1, -1 };

	if (sandbox->mounts_may_linger)
		leave_to_kernel(&sandbox->ready, keepers);
	packet_cleanup(&sandbox->ready);
	sandbox_kill(sandbox);
	if (sandbox->bwrap > 0)
		reap_bwrap(sandbox);
	fd_cleanup(&keepers[0]);
	fd_cleanup(&keepers[1]);
	fd_cleanup(&sandbox->control);
	fd_cleanup(&sandbox->complaints);
	fd_cleanup(&sandbox->init);
}
