#include "launcher/control/wire.h"

#include <string.h>

#include "base/fd.h"
#include "base/message.h"

/* Well above the arguments and the environment that execve() takes. */
static const size_t words_limit = (size_t)64 << 20;

struct control_packet control_packet_of(enum control_type type)
{
	struct control_packet packet = { .message.type = type };

	for (size_t slot = 0; slot < CONTROL_SLOTS; slot++)
		packet.fds[slot] = -1;
	return packet;
}

void control_packet_add(struct control_packet *packet, enum control_tag tag, const char *text)
{
	if (text)
		strings_take(&packet->words, xasprintf("%c%s", (char)tag, text));
}

void control_packet_add_all(struct control_packet *packet, enum control_tag tag,
			    const struct strings *texts)
{
	VEC_EACH (text, texts)
		control_packet_add(packet, tag, *text);
}

const char *control_packet_word(const struct control_packet *packet, enum control_tag tag)
{
	VEC_EACH (word, &packet->words)
		if (**word == (char)tag)
			return *word + 1;
	return NULL;
}

void control_packet_words(const struct control_packet *packet, enum control_tag tag,
			  struct strings *texts)
{
	VEC_EACH (word, &packet->words)
		if (**word == (char)tag)
			strings_add(texts, *word + 1);
}

void control_packet_cleanup(struct control_packet *packet)
{
	strings_cleanup(&packet->words);
	for (size_t slot = 0; slot < CONTROL_SLOTS; slot++)
		fd_cleanup(&packet->fds[slot]);
}

struct control_packet control_packet_of_fault(const struct error *error)
{
	const struct fault *fault = &error->faults.items[0];
	struct control_packet packet = control_packet_of(CONTROL_FAULT);

	packet.message.code = fault->code;
	control_packet_add(&packet, WORD_MESSAGE, fault->message);
	control_packet_add(&packet, WORD_HINT, fault->hint);
	control_packet_add(&packet, WORD_PATH, fault->path);
	return packet;
}

int control_packet_to_fault(const struct control_packet *packet, struct error *error)
{
	const char *hint = control_packet_word(packet, WORD_HINT);
	const char *path = control_packet_word(packet, WORD_PATH);

	error_set(error, packet->message.code, "%s", control_packet_word(packet, WORD_MESSAGE));
	if (hint)
		error_hint(error, "%s", hint);
	return path ? error_path(error, path) : -1;
}

int control_send_hello(int socket, uint64_t challenge, uint64_t echo)
{
	const struct control_hello hello = { CONTROL_RELEASE, challenge, echo };

	return message_send(socket, &hello, sizeof(hello), NULL, 0);
}

int control_receive_hello(int socket, struct control_hello *hello, pid_t *sender)
{
	int received = message_receive(socket, hello, sizeof(*hello), NULL, 0, sender);

	hello->release[sizeof(hello->release) - 1] = '\0';
	return received;
}

/* The words travel in a file, so that no message has to hold them. */
int control_send(int socket, const struct control_packet *packet)
{
	AUTO(buffer) struct buffer bytes = { 0 };
	int fds[CONTROL_SLOTS];

	VEC_EACH (word, &packet->words)
		buffer_append(&bytes, *word, strlen(*word) + 1);

	AUTO(fd) int words = bytes.length > 0 ? fd_from_bytes(bytes.data, bytes.length) : -1;

	if (bytes.length > 0 && words < 0)
		return -1;
	memcpy(fds, packet->fds, sizeof(fds));
	fds[SLOT_WORDS] = words;
	return message_send_awaited(socket, &packet->message, sizeof(packet->message), fds,
				    CONTROL_SLOTS);
}

/* Only a file in memory has seals. Reading any other might never end. */
static bool read_words(struct control_packet *packet)
{
	AUTO(fd) int fd = fd_steal(&packet->fds[SLOT_WORDS]);
	AUTO(buffer) struct buffer bytes = { 0 };

	if (fd < 0)
		return true;
	if (fcntl(fd, F_GET_SEALS) < 0 || fd_read_all(fd, words_limit, &bytes) < 0 ||
	    bytes.length == 0 || bytes.data[bytes.length - 1] != '\0')
		return false;
	for (const char *at = bytes.data; at < bytes.data + bytes.length; at += strlen(at) + 1) {
		if (!*at)
			return false;
		strings_add(&packet->words, at);
	}
	return true;
}

static bool makes_sense(const struct control_packet *packet)
{
	if (packet->message.type == CONTROL_FAULT)
		return packet->message.code < ERROR_CODE_COUNT &&
		       control_packet_word(packet, WORD_MESSAGE);
	return packet->message.type < CONTROL_TYPE_COUNT;
}

int control_receive(int socket, struct control_packet *packet)
{
	int received = message_receive(socket, &packet->message, sizeof(packet->message),
				       packet->fds, CONTROL_SLOTS, &packet->sender);

	if (received <= 0 || (read_words(packet) && makes_sense(packet)))
		return received;
	control_packet_cleanup(packet);
	errno = EBADMSG;
	return -1;
}
