#include "base/message.h"

#include <errno.h>
#include <stdint.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "base/fd.h"

union ancillary {
	struct cmsghdr aligned;
	char bytes[CMSG_SPACE(MESSAGE_MAX_SLOTS * sizeof(int)) + CMSG_SPACE(sizeof(struct ucred))];
};

/* No message has that many slots. */
static const uint64_t refused_mask = UINT64_MAX;

/* The bytes follow a mask, whose bit N says that slot N has a descriptor. */
static int send_masked(int socket, uint64_t mask, const void *bytes, size_t size, const int *fds,
		       size_t slots)
{
	struct iovec data[] = { { &mask, sizeof(mask) }, { (void *)bytes, size } };
	struct msghdr header = { .msg_iov = data, .msg_iovlen = ARRAY_SIZE(data) };
	union ancillary ancillary = { .bytes = { 0 } };
	size_t length = 0;

	for (size_t slot = 0; slot < slots; slot++) {
		if (fds[slot] < 0)
			continue;
		mask |= 1U << slot;
		memcpy(ancillary.bytes + CMSG_LEN(length), &fds[slot], sizeof(int));
		length += sizeof(int);
	}
	if (length > 0) {
		ancillary.aligned.cmsg_len = CMSG_LEN(length);
		ancillary.aligned.cmsg_level = SOL_SOCKET;
		ancillary.aligned.cmsg_type = SCM_RIGHTS;
		header.msg_control = &ancillary;
		header.msg_controllen = CMSG_SPACE(length);
	}
	return TEMP_FAILURE_RETRY(sendmsg(socket, &header, MSG_NOSIGNAL)) < 0 ? -1 : 0;
}

int message_send(int socket, const void *bytes, size_t size, const int *fds, size_t slots)
{
	return send_masked(socket, 0, bytes, size, fds, slots);
}

int message_send_awaited(int socket, const void *bytes, size_t size, const int *fds, size_t slots)
{
	int result = message_send(socket, bytes, size, fds, slots);

	if (result < 0 && errno == ETOOMANYREFS) {
		send_masked(socket, refused_mask, bytes, size, NULL, 0);
		errno = ETOOMANYREFS;
	}
	return result;
}

/* Puts descriptors into the slots of `mask`, or closes them all if they don't fit. */
static bool fill_slots(const unsigned char *data, size_t count, uint64_t mask, int *fds,
		       size_t slots)
{
	bool fits = (size_t)__builtin_popcountll(mask) == count && mask >> slots == 0;

	for (size_t i = 0; i < count; i++, mask &= mask - 1) {
		int fd;

		memcpy(&fd, data + i * sizeof(fd), sizeof(fd));
		if (fits)
			fds[__builtin_ctzll(mask)] = fd;
		else
			close(fd);
	}
	return fits;
}

static bool read_ancillary(struct msghdr *header, uint64_t mask, int *fds, size_t slots,
			   pid_t *sender)
{
	bool fits = mask == 0;

	for (struct cmsghdr *part = CMSG_FIRSTHDR(header); part; part = CMSG_NXTHDR(header, part)) {
		size_t size = part->cmsg_len - CMSG_LEN(0);
		struct ucred credentials;

		if (part->cmsg_type == SCM_RIGHTS) {
			fits = fill_slots(CMSG_DATA(part), size / sizeof(int), mask, fds, slots);
		} else if (sender && part->cmsg_type == SCM_CREDENTIALS &&
			   size == sizeof(credentials)) {
			memcpy(&credentials, CMSG_DATA(part), size);
			*sender = credentials.pid;
		}
	}
	return fits;
}

int message_receive(int socket, void *bytes, size_t size, int *fds, size_t slots, pid_t *sender)
{
	uint64_t mask = 0;
	union ancillary ancillary;
	struct iovec data[] = { { &mask, sizeof(mask) }, { bytes, size } };
	struct msghdr header = { .msg_iov = data,
				 .msg_iovlen = ARRAY_SIZE(data),
				 .msg_control = &ancillary,
				 .msg_controllen = sizeof(ancillary) };
	ssize_t length;

	for (size_t slot = 0; slot < slots; slot++)
		fds[slot] = -1;
	/* ECONNRESET only says that the peer left messages unread: its last ones still follow. */
	do
		length = recvmsg(socket, &header, MSG_CMSG_CLOEXEC);
	while (length < 0 && (errno == EINTR || errno == ECONNRESET));
	if (length < 0)
		return -1;
	if (read_ancillary(&header, mask, fds, slots, sender) &&
	    (size_t)length == sizeof(mask) + size && !(header.msg_flags & (MSG_TRUNC | MSG_CTRUNC)))
		return 1;
	for (size_t slot = 0; slot < slots; slot++)
		fd_cleanup(&fds[slot]);
	errno = mask == refused_mask ? ETOOMANYREFS : EBADMSG;
	return length == 0 ? 0 : -1;
}
