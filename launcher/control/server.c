#include "launcher/control/server.h"

#include <string.h>
#include <sys/epoll.h>

#include "base/fd.h"
#include "launcher/control/address.h"

enum {
	EVENT_BATCH = 32
};

/* While there is no descriptor to accept with. */
static const uint64_t accept_pause = 50 * MILLISECOND;

int control_server_open(struct control_server *server, const char *name, struct error *error)
{
	struct control_address address;

	if (control_address_of(name, &address, error) < 0)
		return -1;

	AUTO(fd) int listener = socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);

	if (listener >= 0 && bind(listener, &address.any, address.length) == 0 &&
	    listen(listener, SOMAXCONN) == 0) {
		server->listener = fd_steal(&listener);
		return 0;
	}
	if (errno != EADDRINUSE)
		return error_errno(error, ERROR_IO, "can't listen for the sandbox %s", name);
	error_set(error, ERROR_SANDBOX_EXISTS, "a sandbox is named %s already", name);
	return error_hint(error, "choose another name, or end that one: pinwrap stop %s", name);
}

static void connection_free(struct connection *connection)
{
	fd_cleanup(&connection->socket);
	peer_cleanup(&connection->peer);
	control_packet_cleanup(&connection->granted);
	free(connection);
}

DEFINE_AUTO(connection, struct connection *, connection_free)

static struct loop_wait await_client(struct loop_source *source)
{
	const struct control_server *server =
		CONTAINER_OF(source, struct control_server, listener_source);

	return server->paused_until ? (struct loop_wait){ -1, 0, server->paused_until }
				    : loop_readable(server->listener);
}

/* A stranger is dropped before a byte is read or written. */
static int accept_client(struct loop_source *source, short events, struct error *error)
{
	struct control_server *server =
		CONTAINER_OF(source, struct control_server, listener_source);
	AUTO(connection) struct connection *connection = xcalloc(1, sizeof(*connection));
	struct epoll_event event = { .events = EPOLLIN, .data.ptr = connection };

	(void)events;
	(void)error;
	*connection = (struct connection){
		.socket = accept4(server->listener, NULL, NULL, SOCK_CLOEXEC | SOCK_NONBLOCK),
		.peer = PEER_NONE,
		.granted = control_packet_of(CONTROL_DONE),
	};
	server->paused_until =
		connection->socket < 0 && errno != EAGAIN ? clock_now() + accept_pause : 0;
	if (connection->socket < 0 || !peer_check(&connection->peer, connection->socket))
		return 0;
	if (server->events < 0)
		server->events = epoll_create1(EPOLL_CLOEXEC);
	if (epoll_ctl(server->events, EPOLL_CTL_ADD, connection->socket, &event) == 0)
		VEC_PUSH(&server->connections, STEAL(connection));
	return 0;
}

/* Each of these returns whether to keep the connection. */
static bool greet(struct connection *connection)
{
	struct control_hello hello;

	connection->stage = CONNECTION_GREETED;
	return control_receive_hello(connection->socket, &hello, NULL) > 0 &&
	       control_send_hello(connection->socket, connection->peer.challenge,
				  hello.challenge) == 0 &&
	       strcmp(hello.release, CONTROL_RELEASE) == 0;
}

static bool serve(struct control_server *server, struct connection *connection)
{
	AUTO(control_packet) struct control_packet request = control_packet_of(CONTROL_DONE);
	AUTO(control_packet) struct control_packet answer = control_packet_of(CONTROL_DONE);
	AUTO(error) struct error refusal = { 0 };

	if (control_receive(connection->socket, &request) <= 0 ||
	    (connection->stage != CONNECTION_PROVEN &&
	     !peer_is_proven(&connection->peer, request.sender, request.message.echo)))
		return false;
	connection->stage = CONNECTION_PROVEN;
	peer_cleanup(&connection->peer);

	int result = server->handle(server, connection, &request, &answer, &refusal);

	if (result < 0) {
		control_packet_cleanup(&answer);
		answer = control_packet_of_fault(&refusal);
	} else if (connection->granted.message.type == CONTROL_DONE) {
		connection->granted.message = request.message;
		connection->granted.words = request.words;
		connection->granted_at = clock_now();
		request.words = (struct strings){ 0 };
	}
	return result == 0 || control_send(connection->socket, &answer) == 0;
}

static void drop(struct control_server *server, struct connection *connection)
{
	size_t kept = 0;

	VEC_EACH (other, &server->connections)
		if (*other != connection)
			server->connections.items[kept++] = *other;
	server->connections.count = kept;
	/* A fork of this process may hold the socket for a moment longer. */
	epoll_ctl(server->events, EPOLL_CTL_DEL, connection->socket, NULL);
	connection_free(connection);
}

static struct loop_wait await_events(struct loop_source *source)
{
	return loop_readable(CONTAINER_OF(source, struct control_server, events_source)->events);
}

static int take_events(struct loop_source *source, short events, struct error *error)
{
	struct control_server *server = CONTAINER_OF(source, struct control_server, events_source);
	struct epoll_event ready[EVENT_BATCH];
	int count = epoll_wait(server->events, ready, EVENT_BATCH, 0);

	(void)events;
	(void)error;
	for (int i = 0; i < count; i++) {
		struct connection *connection = ready[i].data.ptr;

		if (!(connection->stage == CONNECTION_CHECKED ? greet(connection)
							      : serve(server, connection)))
			drop(server, connection);
	}
	return 0;
}

void control_server_join(struct control_server *server, struct loop *loop)
{
	server->listener_source = (struct loop_source){ await_client, accept_client };
	server->events_source = (struct loop_source){ await_events, take_events };
	loop_add(loop, &server->listener_source);
	loop_add(loop, &server->events_source);
}

size_t control_server_tell(const struct control_server *server, enum control_type granted,
			   const struct control_packet *packet)
{
	size_t told = 0;

	VEC_EACH (connection, &server->connections)
		if ((*connection)->granted.message.type == granted)
			told += control_send((*connection)->socket, packet) == 0;
	return told;
}

void control_server_cleanup(struct control_server *server)
{
	fd_cleanup(&server->listener);
	fd_cleanup(&server->events);
	VEC_EACH (connection, &server->connections)
		connection_free(*connection);
	free(STEAL(server->connections.items));
	server->connections.count = server->connections.capacity = 0;
}
