#include "launcher/init/protocol.h"

#include <errno.h>
#include <signal.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "base/fd.h"

/* Each string of a launch has one of these before it, and a NUL after it. */
enum {
	TAG_DIRECTORY = 'd',
	TAG_ARGUMENT = 'a',
	TAG_VARIABLE = 'e',
};

/* Well above what execve() takes, so that the kernel is the one to refuse. */
static const size_t launch_limit = (size_t)64 << 20;

struct wire {
	uint64_t slots; /* bit N: slot N has a descriptor */
	struct message message;
};

union ancillary {
	struct cmsghdr aligned;
	char bytes[CMSG_SPACE(MESSAGE_SLOTS * sizeof(int)) + CMSG_SPACE(sizeof(struct ucred))];
};

static int nonsense(void)
{
	errno = EBADMSG;
	return -1;
}

int protocol_send(int socket, const struct message *message, const int *fds)
{
	struct wire wire = { .message = *message };
	struct iovec data = { &wire, sizeof(wire) };
	struct msghdr header = { .msg_iov = &data, .msg_iovlen = 1 };
	union ancillary ancillary = { .bytes = { 0 } };
	size_t size = 0;

	for (unsigned slot = 0; fds && slot < MESSAGE_SLOTS; slot++) {
		if (fds[slot] < 0)
			continue;
		wire.slots |= 1U << slot;
		memcpy(ancillary.bytes + CMSG_LEN(size), &fds[slot], sizeof(int));
		size += sizeof(int);
	}
	if (size > 0) {
		ancillary.aligned.cmsg_len = CMSG_LEN(size);
		ancillary.aligned.cmsg_level = SOL_SOCKET;
		ancillary.aligned.cmsg_type = SCM_RIGHTS;
		header.msg_control = &ancillary;
		header.msg_controllen = CMSG_SPACE(size);
	}
	return TEMP_FAILURE_RETRY(sendmsg(socket, &header, MSG_NOSIGNAL)) < 0 ? -1 : 0;
}

/* Deals descriptors into the named slots. Tells whether there were just as many as slots. */
static bool deal_descriptors(const unsigned char *data, size_t count, uint64_t slots,
			     struct packet *packet)
{
	bool fits = (size_t)__builtin_popcountll(slots) == count && slots >> MESSAGE_SLOTS == 0;

	for (size_t i = 0; i < count; i++, slots &= slots - 1) {
		int fd;

		memcpy(&fd, data + i * sizeof(fd), sizeof(fd));
		if (fits)
			packet->fds[__builtin_ctzll(slots)] = fd;
		else
			close(fd);
	}
	return fits;
}

static bool read_ancillary(struct msghdr *header, uint64_t slots, struct packet *packet)
{
	bool fits = slots == 0;

	for (struct cmsghdr *part = CMSG_FIRSTHDR(header); part; part = CMSG_NXTHDR(header, part)) {
		size_t size = part->cmsg_len - CMSG_LEN(0);
		struct ucred sender;

		if (part->cmsg_type == SCM_RIGHTS) {
			fits = deal_descriptors(CMSG_DATA(part), size / sizeof(int), slots, packet);
		} else if (part->cmsg_type == SCM_CREDENTIALS && size == sizeof(sender)) {
			memcpy(&sender, CMSG_DATA(part), size);
			packet->sender = sender.pid;
		}
	}
	return fits;
}

static bool makes_sense(const struct message *message)
{
	if (message->type == MESSAGE_SIGNAL || message->type == MESSAGE_STOPPED)
		return message->signal.number > 0 && message->signal.number < NSIG &&
		       message->signal.target <= TARGET_ALL;
	if (message->type == MESSAGE_FAILED)
		return message->failure.step < STEP_COUNT;
	return message->type < MESSAGE_TYPE_COUNT;
}

int protocol_receive(int socket, struct packet *packet)
{
	struct wire wire = { 0 };
	union ancillary ancillary;
	struct iovec data = { &wire, sizeof(wire) };
	struct msghdr header = { .msg_iov = &data,
				 .msg_iovlen = 1,
				 .msg_control = &ancillary,
				 .msg_controllen = sizeof(ancillary) };
	ssize_t size;

	/* ECONNRESET only says that the peer left messages unread: its last words still follow. */
	do
		size = recvmsg(socket, &header, MSG_CMSG_CLOEXEC);
	while (size < 0 && (errno == EINTR || errno == ECONNRESET));
	if (size < 0)
		return -1;
	if (read_ancillary(&header, wire.slots, packet) && size == sizeof(wire) &&
	    !(header.msg_flags & (MSG_TRUNC | MSG_CTRUNC)) && makes_sense(&wire.message)) {
		packet->message = wire.message;
		return 1;
	}
	packet_cleanup(packet);
	return size == 0 ? 0 : nonsense();
}

void packet_cleanup(struct packet *packet)
{
	for (size_t slot = 0; slot < MESSAGE_SLOTS; slot++)
		fd_cleanup(&packet->fds[slot]);
}

static void append_string(struct buffer *bytes, char tag, const char *text)
{
	buffer_append(bytes, &tag, 1);
	buffer_append(bytes, text, strlen(text) + 1);
}

int launch_write(const char *directory, const struct strings *argv,
		 const struct strings *environment)
{
	AUTO(buffer) struct buffer bytes = { 0 };

	append_string(&bytes, TAG_DIRECTORY, directory);
	VEC_EACH (argument, argv)
		append_string(&bytes, TAG_ARGUMENT, *argument);
	VEC_EACH (variable, environment)
		append_string(&bytes, TAG_VARIABLE, *variable);
	return fd_from_bytes(bytes.data, bytes.length);
}

int launch_read(int fd, struct launch *launch)
{
	AUTO(buffer) struct buffer bytes = { 0 };

	if (fd_read_all(fd, launch_limit, &bytes) < 0)
		return -1;
	if (bytes.length == 0 || bytes.data[bytes.length - 1] != '\0')
		return nonsense();
	for (const char *at = bytes.data; at < bytes.data + bytes.length; at += strlen(at) + 1) {
		if (*at == TAG_DIRECTORY && !launch->directory)
			launch->directory = xstrdup(at + 1);
		else if (*at == TAG_ARGUMENT)
			strings_add(&launch->argv, at + 1);
		else if (*at == TAG_VARIABLE)
			strings_add(&launch->environment, at + 1);
		else
			return nonsense();
	}
	return launch->directory && launch->argv.count > 0 ? 0 : nonsense();
}

void launch_cleanup(struct launch *launch)
{
	free(STEAL(launch->directory));
	strings_cleanup(&launch->argv);
	strings_cleanup(&launch->environment);
}
