#include "launcher/init/protocol.h"

#include <errno.h>
#include <limits.h>
#include <string.h>
#include <unistd.h>

#include "base/fd.h"
#include "base/message.h"

/* Each string of a spec has one of these before it, and a NUL after it. */
enum {
	TAG_DIRECTORY = 'd',
	TAG_ARGUMENT = 'a',
	TAG_VARIABLE = 'e',
};

/* Well above what execve() takes, so that the kernel is the one to refuse. */
static const size_t exec_spec_limit = (size_t)64 << 20;

static int nonsense(void)
{
	errno = EBADMSG;
	return -1;
}

int protocol_send(int socket, const struct message *message, const int *fds)
{
	return message_send(socket, message, sizeof(*message), fds, fds ? MESSAGE_SLOTS : 0);
}

static bool makes_sense(const struct message *message)
{
	if (message->type == MESSAGE_SIGNAL || message->type == MESSAGE_STOPPED)
		return message->signal.number > 0 && message->signal.number < NSIG &&
		       message->signal.target <= TARGET_ALL;
	if (message->type == MESSAGE_PIPE)
		return message->descriptor > STDERR_FILENO && message->descriptor < INT_MAX;
	if (message->type == MESSAGE_EVICT)
		return message->eviction.top > 1 && message->eviction.cause < EVICTION_CAUSE_COUNT;
	if (message->type == MESSAGE_ENDED)
		return message->ending.evicted < EVICTION_CAUSE_COUNT;
	if (message->type == MESSAGE_FAILED)
		return message->failure.step < STEP_COUNT;
	return message->type < MESSAGE_TYPE_COUNT;
}

int protocol_receive(int socket, struct packet *packet)
{
	int received = message_receive(socket, &packet->message, sizeof(packet->message),
				       packet->fds, MESSAGE_SLOTS, &packet->sender);

	if (received <= 0 || makes_sense(&packet->message))
		return received;
	packet_cleanup(packet);
	return nonsense();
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

int exec_spec_write(const char *directory, const struct strings *argv,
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

int exec_spec_read(int fd, struct exec_spec *spec)
{
	AUTO(buffer) struct buffer bytes = { 0 };

	if (fd_read_all(fd, exec_spec_limit, &bytes) < 0)
		return -1;
	if (bytes.length == 0 || bytes.data[bytes.length - 1] != '\0')
		return nonsense();
	for (const char *at = bytes.data; at < bytes.data + bytes.length; at += strlen(at) + 1) {
		if (*at == TAG_DIRECTORY && !spec->directory)
			spec->directory = xstrdup(at + 1);
		else if (*at == TAG_ARGUMENT)
			strings_add(&spec->argv, at + 1);
		else if (*at == TAG_VARIABLE)
			strings_add(&spec->environment, at + 1);
		else
			return nonsense();
	}
	return spec->directory ? 0 : nonsense();
}

void exec_spec_cleanup(struct exec_spec *spec)
{
	free(STEAL(spec->directory));
	strings_cleanup(&spec->argv);
	strings_cleanup(&spec->environment);
}
