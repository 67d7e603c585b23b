/*
 * A relay holds no bytes: it peeks at one socket, sends to the other, and consumes only as much as
 * was sent. So a stalled connection costs no memory here, and TCP itself slows the sender down.
 * (libevent 2.1's own buffers read 4 KiB at a time.)
 */
#include "launcher/net/helper/relay.h"

#include <netinet/tcp.h>
#include <unistd.h>

enum {
	KEEPALIVE_SECONDS = 60
};

/* One direction. */
struct flow {
	struct relay *relay;
	int from;
	int to;
	struct event *readable;
	struct event *writable;
	bool ended;
};

struct relay {
	struct relays *shared;
	struct unsent unsent; /* listed until the outward flow has ended */
	struct flow outward;
	struct flow inward;
};

static void set_abrupt(int fd, bool abrupt)
{
	const struct linger linger = { .l_onoff = abrupt };

	setsockopt(fd, SOL_SOCKET, SO_LINGER, &linger, sizeof(linger));
}

void relay_reset(int fd)
{
	set_abrupt(fd, true);
	close(fd);
}

static void release_flow(struct flow *flow, bool broken)
{
	event_free(flow->readable);
	event_free(flow->writable);
	if (broken)
		relay_reset(flow->from);
	else
		close(flow->from);
}

static void release(struct relay *relay, bool broken)
{
	if (!relay->outward.ended)
		connections_remove_unsent(&relay->unsent);
	connections_release(relay->shared->connections);
	release_flow(&relay->outward, broken);
	release_flow(&relay->inward, broken);
	free(relay);
}

static struct flow *opposite(struct flow *flow)
{
	return flow == &flow->relay->outward ? &flow->relay->inward : &flow->relay->outward;
}

/* Nothing watches a peer that has half-closed, so look now and then whether it is still there. */
static void await_input(struct flow *flow)
{
	const struct timeval interval = { .tv_sec = KEEPALIVE_SECONDS };

	event_add(flow->readable, opposite(flow)->ended ? &interval : NULL);
}

static void end_flow(struct flow *flow)
{
	struct relay *relay = flow->relay;
	struct flow *other = opposite(flow);

	flow->ended = true;
	event_del(flow->readable);
	if (flow == &relay->outward)
		connections_remove_unsent(&relay->unsent);
	if (other->ended)
		release(relay, false);
	else if (event_pending(other->readable, EV_READ, NULL))
		await_input(other);
}

static void pass_on(struct flow *flow, size_t length)
{
	char *chunk = flow->relay->shared->chunk;
	ssize_t sent = send(flow->to, chunk, length, MSG_NOSIGNAL);

	/* A peer that reads no more may have answered first, so the other direction goes on. */
	if (sent < 0 && errno != EAGAIN) {
		end_flow(flow);
	} else if (sent > 0 && recv(flow->from, chunk, (size_t)sent, MSG_TRUNC) != sent) {
		release(flow->relay, true);
	} else if (sent != (ssize_t)length) {
		event_del(flow->readable);
		event_add(flow->writable, NULL);
	}
}

static bool has_failed(int fd)
{
	int failure = 0;
	socklen_t size = sizeof(failure);

	return getsockopt(fd, SOL_SOCKET, SO_ERROR, &failure, &size) < 0 || failure != 0;
}

static void on_readable(evutil_socket_t fd, short what, void *context)
{
	struct flow *flow = context;
	ssize_t length = recv(fd, flow->relay->shared->chunk, RELAY_CHUNK, MSG_PEEK);

	if (length > 0) {
		pass_on(flow, (size_t)length);
	} else if (length == 0) {
		set_abrupt(flow->to, false);
		shutdown(flow->to, SHUT_WR);
		end_flow(flow);
	} else if (errno != EAGAIN || ((what & EV_TIMEOUT) && has_failed(flow->to))) {
		release(flow->relay, true);
	}
}

static void on_writable(evutil_socket_t fd, short what, void *context)
{
	(void)fd;
	(void)what;
	await_input(context);
}

static void start_flow(struct relay *relay, struct flow *flow, int from, int to)
{
	const int on = 1;
	const int idle = KEEPALIVE_SECONDS;

	/* The sender has already chosen what goes together; its keep-alives end here. */
	setsockopt(to, IPPROTO_TCP, TCP_NODELAY, &on, sizeof(on));
	setsockopt(to, IPPROTO_TCP, TCP_KEEPIDLE, &idle, sizeof(idle));
	setsockopt(to, SOL_SOCKET, SO_KEEPALIVE, &on, sizeof(on));
	/* However the helper ends, a stream that it cut short must not look whole. */
	set_abrupt(to, true);
	*flow = (struct flow){
		.relay = relay,
		.from = from,
		.to = to,
		.readable = loop_event(relay->shared->loop, from, EV_READ | EV_PERSIST, on_readable,
				       flow),
		.writable = loop_event(relay->shared->loop, to, EV_WRITE, on_writable, flow),
	};
	await_input(flow);
}

void relay_start(struct relays *relays, int inside, int outside, const struct unsent *dialled)
{
	struct relay *relay = xcalloc(1, sizeof(*relay));

	relay->shared = relays;
	relay->unsent = *dialled;
	relay->unsent.connected = true;
	connections_add_unsent(relays->connections, &relay->unsent);
	start_flow(relay, &relay->outward, inside, outside);
	start_flow(relay, &relay->inward, outside, inside);
}
