#include "launcher/control/client.h"

#include <string.h>

#include "base/fd.h"
#include "base/loop.h"
#include "base/signals.h"
#include "launcher/control/address.h"

static const uint64_t suspension_interval = 100 * MILLISECOND;

static int refuse_unknown(const struct control_client *client, struct error *error)
{
	error_set(error, ERROR_SANDBOX_UNKNOWN, "no sandbox is named %s", client->name);
	return error_hint(error, "\"pinwrap ps\" lists them; start one with: pinwrap start %s",
			  client->name);
}

static int refuse_stranger(const struct control_client *client, struct error *error)
{
	error_set(error, ERROR_SANDBOX_UNAVAILABLE,
		  "the name %s is held by a process of another user, or in other namespaces",
		  client->name);
	return error_hint(error, "use it from where it was started, or choose another name");
}

int control_client_connect(struct control_client *client, const char *name, struct error *error)
{
	struct control_address address;

	client->name = name;
	if (control_address_of(name, &address, error) < 0)
		return -1;
	client->socket = socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
	if (client->socket < 0 || connect(client->socket, &address.any, address.length) < 0)
		return errno == ECONNREFUSED ? refuse_unknown(client, error)
					     : error_errno(error, ERROR_SANDBOX_UNAVAILABLE,
							   "can't reach the sandbox %s", name);
	if (peer_check(&client->owner, client->socket))
		return 0;

	/* An owner that has just exited has no namespaces to compare. */
	struct pollfd gone = { .fd = client->socket };

	return loop_poll(&gone, 1, clock_now() + suspension_interval) > 0
		       ? refuse_unknown(client, error)
		       : refuse_stranger(client, error);
}

static int await_owner(const struct control_client *client, uint64_t deadline, struct error *error)
{
	while (signals_wait_readable(client->socket,
				     clock_earlier(deadline, clock_now() + suspension_interval)) <
	       0) {
		if (errno == ETIMEDOUT && peer_is_suspended(&client->owner)) {
			error_set(error, ERROR_SANDBOX_UNAVAILABLE, "the sandbox %s is suspended",
				  client->name);
			return error_hint(error, "type \"fg\" where it runs, or: kill -CONT %d",
					  client->owner.pid);
		}
		if (errno != ETIMEDOUT || clock_now() >= deadline) {
			error_set(error, ERROR_SANDBOX_UNAVAILABLE,
				  "the sandbox %s does not answer", client->name);
			return error_hint(error, "it may be starting or ending; to end it: kill %d",
					  client->owner.pid);
		}
	}
	return 0;
}

int control_client_greet(struct control_client *client, uint64_t deadline, struct error *error)
{
	struct control_hello hello;
	pid_t sender = 0;

	control_send_hello(client->socket, client->owner.challenge, 0);
	if (await_owner(client, deadline, error) < 0)
		return -1;

	int received = control_receive_hello(client->socket, &hello, &sender);

	if (received == 0)
		return refuse_unknown(client, error);
	if (received < 0 || !peer_is_proven(&client->owner, sender, hello.echo))
		return refuse_stranger(client, error);
	client->echo = hello.challenge;
	client->is_other_release = strcmp(hello.release, CONTROL_RELEASE) != 0;
	if (!client->is_other_release)
		return 0;
	error_set(error, ERROR_SANDBOX_UNAVAILABLE,
		  "the sandbox %s belongs to pinwrap %s, which this one, %s, can't work with",
		  client->name, hello.release, CONTROL_RELEASE);
	return error_hint(error, "use that pinwrap; or end the sandbox, with nothing lost: kill %d",
			  client->owner.pid);
}

int control_client_send(const struct control_client *client, struct control_packet *request,
			struct error *error)
{
	request->message.echo = client->echo;
	/* An owner that has gone may have left a last message. */
	if (control_send(client->socket, request) < 0 && errno != EPIPE && errno != ECONNRESET)
		return error_errno(error, ERROR_IO, "can't reach the sandbox %s", client->name);
	return 0;
}

int control_client_receive(const struct control_client *client, uint64_t deadline,
			   struct control_packet *answer, struct error *error)
{
	if (await_owner(client, deadline, error) < 0)
		return -1;

	int received = control_receive(client->socket, answer);

	if (received < 0)
		return error_errno(error, ERROR_SANDBOX_UNAVAILABLE,
				   "can't read the answer of the sandbox %s", client->name);
	if (received == 0)
		return error_set(error, ERROR_SANDBOX_UNKNOWN, "the sandbox %s has ended",
				 client->name);
	return answer->message.type == CONTROL_FAULT ? control_packet_to_fault(answer, error) : 0;
}

int control_client_ask(const struct control_client *client, struct control_packet *request,
		       uint64_t deadline, struct control_packet *answer, struct error *error)
{
	if (control_client_send(client, request, error) < 0)
		return -1;
	return control_client_receive(client, deadline, answer, error);
}

int control_client_call(struct control_client *client, const char *name,
			struct control_packet *request, struct control_packet *answer,
			struct error *error)
{
	uint64_t deadline = clock_now() + CONTROL_PATIENCE;

	if (control_client_connect(client, name, error) < 0 ||
	    control_client_greet(client, deadline, error) < 0)
		return -1;
	return control_client_ask(client, request, deadline, answer, error);
}

void control_client_cleanup(struct control_client *client)
{
	fd_cleanup(&client->socket);
	peer_cleanup(&client->owner);
}
