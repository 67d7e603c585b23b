#include "launcher/init/client.h"

#include <sys/socket.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/fd.h"
#include "base/loop.h"
#include "base/signals.h"

static const char ask_doctor[] = "\"pinwrap doctor\" tries each feature on this machine";

/* The first end learns who sent each message. */
static int open_pair(int ends[2])
{
	if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) < 0)
		return -1;
	setsockopt(ends[0], SOL_SOCKET, SO_PASSCRED, &(int){ 1 }, sizeof(int));
	return 0;
}

int init_client_open(struct init_client *init, struct error *error)
{
	int ends[2];

	if (open_pair(ends) < 0)
		return error_errno(error, ERROR_IO, "can't make a socket for the sandbox's init");
	init->control = ends[0];
	return ends[1];
}

int init_client_failure(const struct message *message, const char *directory, struct error *error)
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
	return error_hint(error, ask_doctor);
}

int init_client_expect(const struct init_client *init, enum message_type type, uint64_t deadline,
		       const char *directory, struct packet *packet, struct error *error)
{
	if (signals_wait_readable(init->control, deadline) < 0) {
		error_errno(error, ERROR_SANDBOX_UNAVAILABLE, "bwrap did not set the sandbox up");
		return error_hint(error, "look for a mount source on a file system that hangs");
	}

	int received = protocol_receive(init->control, packet);

	if (received == 0 || (received > 0 && packet->message.type == type))
		return received;
	if (received > 0 && packet->message.type == MESSAGE_FAILED)
		return init_client_failure(&packet->message, directory, error);
	error_set(error, ERROR_SANDBOX_UNAVAILABLE, "can't understand the sandbox's init");
	return error_hint(error, "install pinwrap and pinwrap-init from one build");
}

int init_client_accept(struct init_client *init, uint64_t deadline, struct error *error)
{
	AUTO(packet) struct packet ready = PACKET_EMPTY;
	int received = init_client_expect(init, MESSAGE_READY, deadline, "/", &ready, error);

	if (received <= 0)
		return received;
	init->root = fd_steal(&ready.fds[READY_ROOT]);
	init->mount_namespace = fd_steal(&ready.fds[READY_MOUNT_NAMESPACE]);
	init->network_namespace = fd_steal(&ready.fds[READY_NETWORK_NAMESPACE]);
	init->segments = fd_steal(&ready.fds[READY_SEGMENTS]);
	return init_client_adopt(init, &ready, error);
}

int init_client_adopt(struct init_client *init, const struct packet *packet, struct error *error)
{
	init->pid = packet->sender;
	init->pidfd = (int)syscall(SYS_pidfd_open, init->pid, 0);
	if (init->pidfd < 0 && errno != ESRCH)
		return error_errno(error, ERROR_SANDBOX_UNAVAILABLE, "can't watch the sandbox");
	return init->pidfd >= 0;
}

int init_client_enter(const struct init_client *init)
{
	AUTO(packet) struct packet packet = PACKET_EMPTY;
	int ends[2];

	if (open_pair(ends) < 0)
		return -1;

	AUTO(fd) int client = ends[0];

	packet.message.type = MESSAGE_ENTER;
	packet.fds[0] = ends[1];
	return protocol_send(init->control, &packet.message, packet.fds) < 0 ? -1
									     : fd_steal(&client);
}

void init_client_evict(const struct init_client *init, pid_t top, enum eviction_cause cause)
{
	struct message message = { .type = MESSAGE_EVICT, .eviction = { top, cause } };

	protocol_send(init->control, &message, NULL);
}

int init_client_pass(const struct init_client *init, int fd)
{
	struct packet packet = PACKET_EMPTY;

	packet.message = (struct message){ .type = MESSAGE_PIPE, .descriptor = fd };
	packet.fds[0] = fd;
	return protocol_send(init->control, &packet.message, packet.fds);
}

void init_client_tell(const struct init_client *init, enum message_type type)
{
	protocol_send(init->control, &(struct message){ .type = type }, NULL);
}

void init_client_start(const struct init_client *init, uint64_t moment)
{
	struct message message = { .type = MESSAGE_START, .started = moment };

	protocol_send(init->control, &message, NULL);
}

void init_client_signal(const struct init_client *init, int number, enum signal_target target)
{
	struct message message = { .type = MESSAGE_SIGNAL, .signal = { number, target } };

	protocol_send(init->control, &message, NULL);
}

/* No deadline: SIGKILL can't be refused, and nothing is safe to read while a process is left. */
void init_client_kill(const struct init_client *init)
{
	if (init->pidfd >= 0 && syscall(SYS_pidfd_send_signal, init->pidfd, SIGKILL, NULL, 0) == 0)
		loop_poll(&(struct pollfd){ .fd = init->pidfd, .events = POLLIN }, 1, NEVER);
}

void init_client_release(struct init_client *init)
{
	fd_cleanup(&init->root);
	fd_cleanup(&init->mount_namespace);
	fd_cleanup(&init->network_namespace);
	fd_cleanup(&init->segments);
}

void init_client_leave(struct init_client *init)
{
	init_client_release(init);
	fd_cleanup(&init->pidfd);
	fd_cleanup(&init->control);
}

void init_client_cleanup(struct init_client *init)
{
	init_client_release(init);
	init_client_kill(init);
	init_client_leave(init);
}
