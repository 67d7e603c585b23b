#include "launcher/net/wire.h"

#include <stdio.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "base/fd.h"

union rights {
	struct cmsghdr header;
	char bytes[CMSG_SPACE(sizeof(int))];
};

int wire_send(int channel, const struct wire_message *message, int fd)
{
	struct wire_message copy = *message;
	struct iovec vector = { &copy, sizeof(copy) };
	struct msghdr packet = { .msg_iov = &vector, .msg_iovlen = 1 };
	union rights rights = { .bytes = { 0 } };

	if (fd >= 0) {
		rights.header.cmsg_len = CMSG_LEN(sizeof(fd));
		rights.header.cmsg_level = SOL_SOCKET;
		rights.header.cmsg_type = SCM_RIGHTS;
		packet.msg_control = &rights;
		packet.msg_controllen = sizeof(rights);
		memcpy(rights.bytes + CMSG_LEN(0), &fd, sizeof(fd));
	}
	return TEMP_FAILURE_RETRY(sendmsg(channel, &packet, MSG_NOSIGNAL)) < 0 ? -1 : 0;
}

int wire_receive(int channel, struct wire_message *message, int *fd)
{
	struct iovec vector = { message, sizeof(*message) };
	union rights rights = { .bytes = { 0 } };
	struct msghdr packet = { .msg_iov = &vector, .msg_iovlen = 1 };

	if (fd) {
		*fd = -1;
		packet.msg_control = &rights;
		packet.msg_controllen = sizeof(rights);
	}

	ssize_t length = TEMP_FAILURE_RETRY(recvmsg(channel, &packet, MSG_CMSG_CLOEXEC));

	if (length < 0)
		return -1;
	if (fd && rights.header.cmsg_type == SCM_RIGHTS)
		memcpy(fd, rights.bytes + CMSG_LEN(0), sizeof(*fd));
	if (length != sizeof(*message)) {
		errno = length == 0 ? EPIPE : EPROTO;
		return -1;
	}
	message->text[sizeof(message->text) - 1] = '\0';
	message->hint[sizeof(message->hint) - 1] = '\0';
	return 0;
}

void wire_send_fault(int channel, const struct error *error)
{
	const struct fault *fault = &error->faults.items[0];
	struct wire_message message = { .kind = WIRE_FAULT, .code = fault->code };

	snprintf(message.text, sizeof(message.text), "%s", fault->message);
	snprintf(message.hint, sizeof(message.hint), "%s", fault->hint ? fault->hint : "");
	wire_send(channel, &message, -1);
}

int wire_attach(int channel, int network_namespace, int *reply_fd, struct error *error)
{
	struct wire_message message = { .kind = WIRE_ATTACH };

	if (wire_send(channel, &message, network_namespace) < 0 ||
	    wire_receive(channel, &message, reply_fd) < 0)
		return error_errno(error, ERROR_SANDBOX_UNAVAILABLE,
				   "the network helper did not answer");
	if (message.kind == WIRE_DONE)
		return 0;
	error_set(error, message.code < ERROR_CODE_COUNT ? message.code : ERROR_IO, "%s",
		  message.text);
	return message.hint[0] ? error_hint(error, "%s", message.hint) : -1;
}
