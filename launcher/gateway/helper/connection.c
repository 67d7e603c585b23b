#include "launcher/gateway/helper/connection.h"

#include <string.h>
#include <unistd.h>

#include "launcher/net/helper/loop.h"

enum {
	/* For a peer to take the last bytes. Closing at once could reset them away. */
	LINGER_SECONDS = 5,
	HANDSHAKE_SECONDS = 60,
	/* Before the other connections get their turn. */
	MAX_ROUNDS = 16,
};

enum phase {
	PHASE_HTTP,
	PHASE_WEBSOCKET,
	PHASE_CLOSING, /* what is queued goes out, and what comes is dropped */
};

/* One direction. */
struct flow {
	struct stream *from;
	struct stream *to;
	struct http_message message;
	struct buffer held; /* read, but of a later message */
};

struct connection {
	struct gateway_state *state;
	uint64_t id;
	struct origin_server origin;
	struct stream client;
	struct stream server;
	struct flow request;
	struct flow response;
	enum phase phase;
	enum stream_state ending; /* for the client, who must not take a part for the whole */
	bool asks_for_head;
	bool asks_for_websocket;
	struct refusal refusal;
	struct event *again;
	struct event *timer; /* for the handshakes, and for PHASE_CLOSING */
};

static void report(struct connection *connection, enum handover_kind kind)
{
	struct handover message = { .kind = kind,
				    .id = connection->id,
				    .reason = connection->refusal.reason };

	memcpy(message.detail, connection->refusal.detail, sizeof(message.detail));
	connection->state->report(connection->state, &message);
}

static void release(struct connection *connection)
{
	report(connection, HANDOVER_END);
	stream_close(&connection->client);
	stream_close(&connection->server);
	http_cleanup(&connection->request.message);
	http_cleanup(&connection->response.message);
	buffer_cleanup(&connection->request.held);
	buffer_cleanup(&connection->response.held);
	event_free(connection->again);
	event_free(connection->timer);
	free(connection);
}

/* Unless the server has begun to answer, the gateway does. */
static void refuse(struct connection *connection)
{
	const struct refusal *refusal = &connection->refusal;
	enum http_status status = refusal->reason == DENY_REQUEST       ? HTTP_STATUS_BAD_REQUEST
				  : refusal->reason == DENY_CERTIFICATE ? HTTP_STATUS_BAD_GATEWAY
				  : refusal->reason == DENY_FAILED      ? HTTP_STATUS_BAD_GATEWAY
									: HTTP_STATUS_FORBIDDEN;
	AUTO(string) char *body = xasprintf("pinwrap refused this request: %s\n", refusal->detail);

	report(connection, HANDOVER_REFUSAL);
	connection->phase = PHASE_CLOSING;
	connection->server.takes_no_more = true;
	connection->server.state = STREAM_BROKEN;
	if (connection->response.message.has_head)
		connection->ending = STREAM_BROKEN;
	else
		buffer_printf(
			&connection->client.output,
			"HTTP/1.1 %d %s\r\nContent-Type: text/plain\r\nContent-Length: %zu\r\n"
			"Connection: close\r\n\r\n%s",
			status, http_status_str(status), strlen(body),
			connection->asks_for_head ? "" : body);
}

static int on_request(struct http_message *message)
{
	struct connection *connection = CONTAINER_OF(message, struct connection, request.message);

	connection->asks_for_head = message->parser.method == HTTP_HEAD;
	/* The server was not verified. */
	if (connection->refusal.detail[0])
		return -1;

	int result = request_admit(message, &connection->state->credentials, &connection->origin,
				   &connection->refusal);

	connection->asks_for_websocket = result == 1;
	return result < 0 ? -1 : 0;
}

static int on_response(struct http_message *message)
{
	struct connection *connection = CONTAINER_OF(message, struct connection, response.message);
	unsigned status = message->parser.status_code;

	if (!connection->request.message.has_head ||
	    (status == HTTP_STATUS_SWITCHING_PROTOCOLS && !connection->asks_for_websocket))
		return -1;
	/* It could be a session that the value has opened. And so each cookie that comes is
	 * foreign. */
	http_drop(message, "set-cookie");
	return connection->asks_for_head || status < HTTP_STATUS_OK ||
	       status == HTTP_STATUS_NO_CONTENT || status == HTTP_STATUS_NOT_MODIFIED;
}

static void note_fault(struct connection *connection, const struct flow *flow)
{
	if (flow == &connection->request) {
		if (!connection->refusal.detail[0])
			refusal_set(&connection->refusal, DENY_REQUEST, "%s",
				    http_fault(&flow->message));
		refuse(connection);
	} else if (connection->request.message.has_head) {
		refusal_set(&connection->refusal, DENY_FAILED,
			    "the server's answer is malformed: %s", http_fault(&flow->message));
		refuse(connection);
	} else {
		/* As the 408 with which a server drops an idle connection. */
		connection->phase = PHASE_CLOSING;
	}
}

/* Returns how many of the bytes are dealt with. */
static size_t carry(struct connection *connection, struct flow *flow, const char *bytes,
		    size_t length)
{
	if (connection->phase == PHASE_WEBSOCKET)
		buffer_append(&flow->to->output, bytes, length);
	if (connection->phase != PHASE_HTTP)
		return length;

	ssize_t taken = flow->message.is_complete ? 0 : http_feed(&flow->message, bytes, length);

	if (taken < 0)
		note_fault(connection, flow);
	return taken < 0 ? length : (size_t)taken;
}

/* Reads only once all that it read before has gone out, so TCP slows the sender down. */
static bool advance(struct connection *connection, struct flow *flow)
{
	char *chunk = connection->state->chunk;
	struct buffer *held = &flow->held;
	size_t length = held->length;

	if (!stream_flush(flow->to))
		return false;
	if (length > 0) {
		memcpy(chunk, held->data, length);
		buffer_truncate(held, 0);
	} else {
		length = stream_read(flow->from, chunk, CONNECTION_CHUNK);
	}

	size_t taken = length > 0 ? carry(connection, flow, chunk, length) : 0;

	if (taken < length)
		buffer_append(held, chunk + taken, length - taken);
	return stream_flush(flow->to) && taken > 0;
}

/* Returns whether a new message can begin. */
static bool turn(struct connection *connection)
{
	struct http_message *request = &connection->request.message;
	struct http_message *response = &connection->response.message;
	unsigned status = response->parser.status_code;

	if (connection->phase != PHASE_HTTP || !response->is_complete)
		return false;
	if (status >= HTTP_STATUS_OK || status == HTTP_STATUS_SWITCHING_PROTOCOLS) {
		if (!request->is_complete)
			return false;
		connection->phase = status < HTTP_STATUS_OK ? PHASE_WEBSOCKET : PHASE_HTTP;
		connection->asks_for_head = false;
		http_begin(request, HTTP_REQUEST);
	}
	http_begin(response, HTTP_RESPONSE);
	return true;
}

/* Returns whether both are done. A server that failed is refused once the client has asked. */
static bool shake_hands(struct connection *connection)
{
	struct stream *client = &connection->client, *server = &connection->server;
	bool client_was_busy = client->state == STREAM_SHAKING_HANDS;
	bool server_was_busy = server->state == STREAM_SHAKING_HANDS;

	stream_shake_hands(server);
	stream_shake_hands(client);
	if (server_was_busy && server->state == STREAM_BROKEN) {
		long verdict = SSL_get_verify_result(server->session);

		if (verdict != X509_V_OK)
			refusal_set(&connection->refusal, DENY_CERTIFICATE,
				    "the server's certificate is bad: %s",
				    X509_verify_cert_error_string(verdict));
		else
			refusal_set(&connection->refusal, DENY_FAILED, "TLS failed: %s",
				    server->failure ? server->failure : "it hung up");
	}
	if (client_was_busy && client->state == STREAM_BROKEN) {
		refusal_set(&connection->refusal, DENY_REQUEST,
			    "the client did not agree on TLS with the gateway: %s",
			    client->failure);
		if (client->failure)
			report(connection, HANDOVER_REFUSAL);
		server->state = STREAM_BROKEN;
		server->takes_no_more = true;
		connection->phase = PHASE_CLOSING;
	}
	if (client->state == STREAM_SHAKING_HANDS || server->state == STREAM_SHAKING_HANDS)
		return false;
	if (client_was_busy || server_was_busy)
		evtimer_del(connection->timer);
	return true;
}

static bool is_drained(const struct flow *flow)
{
	return flow->from->state != STREAM_OPEN && flow->held.length == 0;
}

static void follow_server_end(struct connection *connection)
{
	const struct http_message *response = &connection->response.message;
	bool is_between =
		connection->phase == PHASE_HTTP && (!response->has_begun || response->is_complete);

	/* There a reset would only take the last answer away. */
	if (!is_between)
		connection->ending = connection->server.state;
	connection->phase = PHASE_CLOSING;
}

/* A client that ends in good order after a request may still read, so that is only passed on. */
static void follow_ends(struct connection *connection)
{
	bool awaits_answer =
		connection->request.message.is_complete || connection->phase == PHASE_WEBSOCKET;

	if (connection->phase == PHASE_CLOSING)
		return;
	if (is_drained(&connection->response) && !connection->refusal.detail[0])
		follow_server_end(connection);
	else if (connection->client.takes_no_more || connection->client.state >= STREAM_RAGGED ||
		 (is_drained(&connection->request) && !awaits_answer))
		connection->phase = PHASE_CLOSING;
	else if (is_drained(&connection->request) && stream_flush(&connection->server))
		stream_shut(&connection->server, STREAM_ENDED);
}

/* Returns whether all is done. */
static bool close_down(struct connection *connection)
{
	struct stream *client = &connection->client, *server = &connection->server;

	if (stream_flush(server))
		stream_shut(server, STREAM_ENDED);
	if (!stream_flush(client))
		return false;
	if (connection->ending == STREAM_BROKEN)
		return true;
	stream_shut(client, connection->ending);
	if (!evtimer_pending(connection->timer, NULL))
		evtimer_add(connection->timer, &(struct timeval){ .tv_sec = LINGER_SECONDS });
	return client->takes_no_more && server->takes_no_more && client->state != STREAM_OPEN;
}

static void on_event(evutil_socket_t fd, short what, void *context)
{
	struct connection *connection = context;
	bool moves = shake_hands(connection);
	bool is_ready = moves;

	(void)fd;
	(void)what;
	for (int round = 0; moves && round < MAX_ROUNDS; round++) {
		connection->client.wanted = connection->server.wanted = 0;
		moves = advance(connection, &connection->request);
		moves |= advance(connection, &connection->response);
		moves |= turn(connection);
	}
	if (is_ready)
		follow_ends(connection);
	if (connection->phase == PHASE_CLOSING && close_down(connection)) {
		release(connection);
		return;
	}
	/* OpenSSL may hold bytes of which no socket will tell. */
	if (moves)
		evtimer_add(connection->again, &(struct timeval){ 0 });
	stream_wait(&connection->client);
	stream_wait(&connection->server);
}

static void on_timeout(evutil_socket_t fd, short what, void *context)
{
	(void)fd;
	(void)what;
	release(context);
}

static void open_flow(struct flow *flow, struct stream *from, struct stream *to,
		      enum http_parser_type type)
{
	*flow = (struct flow){ .from = from, .to = to };
	flow->message.on_head = type == HTTP_REQUEST ? on_request : on_response;
	flow->message.out = &to->output;
	http_begin(&flow->message, type);
}

void connection_start(struct gateway_state *state, const struct handover *start, int client,
		      int server)
{
	struct connection *connection = xcalloc(1, sizeof(*connection));
	struct origin_server *origin = &connection->origin;

	connection->state = state;
	connection->id = start->id;
	connection->ending = STREAM_ENDED;
	memcpy(origin->host, start->host, sizeof(origin->host) - 1);
	origin->port = start->port;
	origin->is_plain = credentials_want_plain(&state->credentials, origin->host, origin->port);

	SSL *inner = origin->is_plain ? NULL : tls_accept(&state->tls, client, origin->host);
	SSL *outer = origin->is_plain ? NULL : tls_connect(&state->tls, server, origin->host);

	stream_open(&connection->client, client, inner, state->loop, on_event, connection);
	stream_open(&connection->server, server, outer, state->loop, on_event, connection);
	open_flow(&connection->request, &connection->client, &connection->server, HTTP_REQUEST);
	open_flow(&connection->response, &connection->server, &connection->client, HTTP_RESPONSE);
	connection->again = loop_event(state->loop, -1, 0, on_event, connection);
	connection->timer = loop_event(state->loop, -1, 0, on_timeout, connection);
	if (inner && outer)
		evtimer_add(connection->timer, &(struct timeval){ .tv_sec = HANDSHAKE_SECONDS });
	if (origin->is_plain || (inner && outer)) {
		on_event(-1, 0, connection);
		return;
	}
	refusal_set(&connection->refusal, DENY_FAILED, "OpenSSL can't start a session");
	report(connection, HANDOVER_REFUSAL);
	release(connection);
}
