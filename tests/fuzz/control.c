/*
 * Any bytes from a client of the same user to an owner's server: as its hello, as a request, and as
 * the words of one. Only a client that echoes the challenge is heard, and a client that has gone
 * leaves no descriptor open.
 */
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "base/fd.h"
#include "base/message.h"
#include "launcher/control/client.h"
#include "launcher/control/server.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* The bits of the first byte. */
enum {
	RAW_HELLO = 1,
	ECHOES = 2,
	RAW_REQUEST = 4,
	WITH_WORDS = 8,
	WORDS_IN_PIPE = 16,
	WITH_DESCRIPTOR = 32,
};

struct owner {
	struct control_server server;
	struct loop loop;
	unsigned heard;
};

static void require(bool holds)
{
	if (!holds)
		abort();
}

/* Sends the request back, so that what is accepted is known to survive a second trip. */
static int handle(struct control_server *server, const struct connection *connection,
		  const struct control_packet *request, struct control_packet *answer,
		  struct error *error)
{
	(void)connection;
	CONTAINER_OF(server, struct owner, server)->heard++;
	require(request->message.type < CONTROL_TYPE_COUNT);
	if (request->message.type == CONTROL_FAULT)
		return control_packet_to_fault(request, error);
	answer->message = request->message;
	VEC_EACH (word, &request->words)
		strings_add(&answer->words, *word);
	return 1;
}

static void settle(struct owner *owner)
{
	struct error error = { 0 };

	for (int step = 0; step < 3; step++)
		require(loop_step(&owner->loop, 0, &error) == 0);
}

static void send_request(int socket, uint8_t choices, uint64_t echo, const uint8_t *data,
			 size_t size, int witness)
{
	struct control_message message = { 0 };
	size_t used = size < sizeof(message) ? size : sizeof(message);
	AUTO(fd) int words = fd_from_bytes(data + used, size - used);
	int fds[] = { !(choices & WITH_WORDS)   ? -1
		      : choices & WORDS_IN_PIPE ? witness
						: words,
		      choices & WITH_DESCRIPTOR ? witness : -1 };

	memcpy(&message, data, used);
	message.echo = choices & ECHOES ? echo : echo + (message.echo | 1);
	if (choices & RAW_REQUEST)
		send(socket, data, size, MSG_NOSIGNAL);
	else
		message_send(socket, &message, sizeof(message), fds, ARRAY_SIZE(fds));
}

static void converse(struct owner *owner, const char *name, const uint8_t *data, size_t size,
		     int witness)
{
	AUTO(control_client) struct control_client client = CONTROL_CLIENT_NONE;
	AUTO(control_packet) struct control_packet answer = control_packet_of(CONTROL_DONE);
	struct control_hello hello = { 0 };
	struct error error = { 0 };

	require(control_client_connect(&client, name, &error) == 0);
	if (data[0] & RAW_HELLO)
		send(client.socket, data + 1, size - 1, MSG_NOSIGNAL);
	else
		require(control_send_hello(client.socket, 1, 0) == 0);
	settle(owner);

	int greeted = control_receive_hello(client.socket, &hello, NULL);

	require((data[0] & RAW_HELLO) || (greeted == 1 && hello.echo == 1));
	send_request(client.socket, data[0], hello.challenge, data + 1, size - 1, witness);
	settle(owner);
	require(owner->heard == 0 || (greeted == 1 && (data[0] & ECHOES)));
	require((control_receive(client.socket, &answer) == 1) == (owner->heard == 1));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	AUTO(string) char *name = xasprintf("fuzz-%d", getpid());
	struct owner owner = { .server = CONTROL_SERVER_NONE };
	struct error error = { 0 };
	int witness[2];

	if (size == 0 || size > 4096)
		return 0;
	owner.server.handle = handle;
	require(pipe2(witness, O_NONBLOCK) == 0 &&
		control_server_open(&owner.server, name, &error) == 0);
	control_server_join(&owner.server, &owner.loop);
	converse(&owner, name, data, size, witness[1]);
	close(witness[1]);
	settle(&owner);
	require(owner.server.connections.count == 0 && read(witness[0], &(char){ 0 }, 1) == 0);
	close(witness[0]);
	control_server_cleanup(&owner.server);
	loop_cleanup(&owner.loop);
	return 0;
}
