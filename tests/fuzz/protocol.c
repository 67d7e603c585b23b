/*
 * Any bytes as a message, with as many descriptors as the first byte says, and as an exec_spec.
 * What is accepted is in range and can be sent again; what is refused leaves no descriptor open.
 */
#include "launcher/init/protocol.h"

#include <errno.h>
#include <signal.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "base/fd.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

enum {
	MAX_DESCRIPTORS = 16
};

static void require(bool holds)
{
	if (!holds)
		abort();
}

static void send_raw(int socket, const uint8_t *data, size_t size, size_t count, int fd)
{
	union {
		struct cmsghdr part;
		char bytes[CMSG_SPACE(MAX_DESCRIPTORS * sizeof(int))];
	} ancillary = { .part = { .cmsg_len = CMSG_LEN(count * sizeof(int)),
				  .cmsg_level = SOL_SOCKET,
				  .cmsg_type = SCM_RIGHTS } };
	struct msghdr header = { .msg_iov = &(struct iovec){ (void *)data, size },
				 .msg_iovlen = 1,
				 .msg_control = &ancillary,
				 .msg_controllen = count ? CMSG_SPACE(count * sizeof(int)) : 0 };

	for (size_t i = 0; i < count; i++)
		memcpy(ancillary.bytes + CMSG_LEN(i * sizeof(int)), &fd, sizeof(fd));
	require(sendmsg(socket, &header, 0) == (ssize_t)size);
}

static void check_accepted(const struct packet *packet, size_t count, const int *ends)
{
	const struct message *message = &packet->message;
	AUTO(packet) struct packet again = PACKET_EMPTY;

	require(message->type < MESSAGE_TYPE_COUNT);
	if (message->type == MESSAGE_SIGNAL || message->type == MESSAGE_STOPPED)
		require(message->signal.number > 0 && message->signal.number < NSIG);
	if (message->type == MESSAGE_PIPE)
		require(message->descriptor > STDERR_FILENO);
	if (message->type == MESSAGE_FAILED)
		require(message->failure.step < STEP_COUNT);
	require(protocol_send(ends[0], message, packet->fds) == 0);
	require(protocol_receive(ends[1], &again) == 1 && again.message.type == message->type);
	for (size_t slot = 0; slot < MESSAGE_SLOTS; slot++) {
		require((packet->fds[slot] < 0) == (again.fds[slot] < 0));
		count -= packet->fds[slot] >= 0;
	}
	require(count == 0);
}

/* The descriptors are copies of a pipe's writing end, so the pipe ends when the last is closed. */
static void fuzz_message(const uint8_t *data, size_t size, size_t count, int credentials)
{
	struct packet packet = PACKET_EMPTY;
	int ends[2], witness[2];
	char byte;

	require(socketpair(AF_UNIX, SOCK_SEQPACKET, 0, ends) == 0 &&
		pipe2(witness, O_NONBLOCK) == 0);
	require(setsockopt(ends[1], SOL_SOCKET, SO_PASSCRED, &credentials, sizeof(int)) == 0);
	send_raw(ends[0], data, size, count, witness[1]);
	close(witness[1]);

	int result = protocol_receive(ends[1], &packet);

	if (result > 0) {
		check_accepted(&packet, count, ends);
		packet_cleanup(&packet);
	} else {
		const uint64_t refused = UINT64_MAX;
		bool is_refusal =
			size >= sizeof(refused) && memcmp(data, &refused, sizeof(refused)) == 0;

		require(size == 0 ? result == 0
				  : result < 0 && errno == (is_refusal ? ETOOMANYREFS : EBADMSG));
	}
	require(read(witness[0], &byte, 1) == 0);
	close(witness[0]);
	close(ends[0]);
	close(ends[1]);
}

static void fuzz_exec_spec(const uint8_t *data, size_t size)
{
	AUTO(fd) int given = fd_from_bytes(data, size);
	AUTO(exec_spec) struct exec_spec first = { 0 };
	AUTO(exec_spec) struct exec_spec second = { 0 };

	if (exec_spec_read(given, &first) < 0) {
		require(errno == EBADMSG);
		return;
	}

	AUTO(fd) int written = exec_spec_write(first.directory, &first.argv, &first.environment);

	require(exec_spec_read(written, &second) == 0 &&
		lseek(written, 0, SEEK_END) == (off_t)size);
	require(strcmp(first.directory, second.directory) == 0 &&
		first.argv.count == second.argv.count);
	for (size_t i = 0; i < first.argv.count; i++)
		require(strcmp(first.argv.items[i], second.argv.items[i]) == 0);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	/* Zeros fill a short input up, since few would have a message's very size by chance. */
	uint8_t whole[sizeof(uint64_t) + sizeof(struct message)] = { 0 };

	if (size == 0 || size > 4096)
		return 0;

	size_t count = data[0] % MAX_DESCRIPTORS;
	int credentials = data[0] & MAX_DESCRIPTORS;

	memcpy(whole, data + 1, size - 1 < sizeof(whole) ? size - 1 : sizeof(whole));
	fuzz_message(whole, sizeof(whole), count, credentials);
	fuzz_message(data + 1, size - 1, count, credentials);
	fuzz_exec_spec(data, size);
	return 0;
}
