#include "launcher/net/helper/dial.h"

#include <netdb.h>
#include <string.h>

#include "base/fd.h"
#include "launcher/net/helper/inside.h"

enum {
	MAX_ADDRESSES = 8,
	/* The short one is for a connect() after which there is another address to try. */
	SHORT_TIMEOUT_SECONDS = 4,
	LONG_TIMEOUT_SECONDS = 60,
};

struct dial {
	struct lookup_waiter waiter;
	const struct dialer *dialer;
	struct destination destination;
	struct unsent unsent;
	int client;
	int server;
	bool proxied;
	union address addresses[MAX_ADDRESSES]; /* checked; nothing is looked up twice */
	size_t count;
	size_t next;
	int failure; /* errno for the first address that failed */
	struct proxy_reply reply;
};

static void release(struct dial *dial)
{
	connections_remove_unsent(&dial->unsent);
	free(dial);
}

static void succeed(struct dial *dial)
{
	if (dial->destination.inside)
		relay_start(dial->dialer->relays, dial->server, dial->client, &dial->unsent);
	else if (handovers_want(dial->dialer->handovers, &dial->unsent))
		handovers_start(dial->dialer->handovers, dial->client, dial->server, &dial->unsent);
	else
		relay_start(dial->dialer->relays, dial->client, dial->server, &dial->unsent);
	release(dial);
}

static void give_up(struct dial *dial, enum deny_kind kind, const char *detail)
{
	const struct destination *to = &dial->destination;

	/* Not logged for a published port: the sandbox's server may just not be up yet. */
	if (!to->inside)
		deny_log_add(dial->dialer->deny_log, kind, to->host, to->port, detail);
	relay_reset(dial->client);
	fd_cleanup(&dial->server);
	connections_release(dial->dialer->connections);
	release(dial);
}

static void fail(struct dial *dial, const char *reason)
{
	AUTO(string) char *detail = xasprintf("%s%s", dial->proxied ? "https_proxy: " : "", reason);

	give_up(dial, DENY_FAILED, detail);
}

static void await(struct dial *dial, short what, int seconds, event_callback_fn callback)
{
	const struct timeval limit = { .tv_sec = seconds };

	if (event_base_once(dial->dialer->loop, dial->server, what, callback, dial, &limit) < 0)
		fail(dial, "out of memory");
}

static void on_proxy_reply(evutil_socket_t fd, short what, void *context)
{
	struct dial *dial = context;
	char chunk[PROXY_MAX_REPLY];
	ssize_t length = what & EV_READ ? recv(fd, chunk, sizeof(chunk), MSG_PEEK) : 0;
	size_t used = length > 0 ? proxy_read(&dial->reply, chunk, (size_t)length) : 0;

	if (used == 0 || recv(fd, chunk, used, 0) != (ssize_t)used)
		fail(dial, "no answer");
	else if (dial->reply.length > PROXY_MAX_REPLY)
		fail(dial, "its answer is too long");
	else if (!dial->reply.complete)
		await(dial, EV_READ, LONG_TIMEOUT_SECONDS, on_proxy_reply);
	else if (!proxy_agreed(&dial->reply))
		fail(dial, dial->reply.status_line);
	else
		succeed(dial);
}

static void ask_proxy(struct dial *dial)
{
	const struct destination *to = &dial->destination;
	AUTO(string) char *request = proxy_request(dial->dialer->proxy, to->host, to->port);
	size_t length = strlen(request);

	/* A new socket has room for all of it. */
	if (send(dial->server, request, length, MSG_NOSIGNAL) != (ssize_t)length)
		fail(dial, "it took no request");
	else
		await(dial, EV_READ, LONG_TIMEOUT_SECONDS, on_proxy_reply);
}

static void try_next(struct dial *dial, int failure);

static void on_connected(evutil_socket_t fd, short what, void *context)
{
	struct dial *dial = context;
	int failure = ETIMEDOUT;
	socklen_t size = sizeof(failure);

	if (what & EV_WRITE)
		getsockopt(fd, SOL_SOCKET, SO_ERROR, &failure, &size);
	if (failure)
		try_next(dial, failure);
	else if (dial->proxied)
		ask_proxy(dial);
	else
		succeed(dial);
}

static int start_connecting(struct dial *dial, const union address *address)
{
	int family = address->any.sa_family;

	fd_cleanup(&dial->server);
	dial->server = dial->destination.inside
			       ? inside_socket(dial->dialer->inside, family, SOCK_STREAM)
			       : socket(family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
	if (dial->server < 0 || connect(dial->server, &address->any, address_size(address)) < 0)
		return errno == EINPROGRESS ? 0 : errno;
	return 0;
}

static void try_next(struct dial *dial, int failure)
{
	for (;;) {
		if (!dial->failure)
			dial->failure = failure;
		if (dial->next == dial->count) {
			fail(dial, error_reason(dial->failure));
			return;
		}
		failure = start_connecting(dial, &dial->addresses[dial->next++]);
		if (!failure)
			break;
	}
	await(dial, EV_WRITE,
	      dial->next < dial->count ? SHORT_TIMEOUT_SECONDS : LONG_TIMEOUT_SECONDS,
	      on_connected);
}

static uint16_t port_to_dial(const struct dial *dial)
{
	return dial->proxied ? dial->dialer->proxy->port : dial->destination.port;
}

/* Keeps the addresses of one family that the rule permits, and gives one that it doesn't. */
static void keep_permitted(struct dial *dial, const struct resolver_answer *answer, int family,
			   struct address_text *refused)
{
	size_t limit = dial->count + MAX_ADDRESSES / 2;

	for (size_t i = 0; i < answer->count && dial->count < limit; i++) {
		union address address = answer->addresses[i];

		if (address.any.sa_family != family)
			continue;
		address_set_port(&address, port_to_dial(dial));
		if (dial->proxied || dial->destination.private || !address_is_private(&address))
			dial->addresses[dial->count++] = address;
		else if (!refused->text[0])
			*refused = address_text(&address);
	}
}

static void on_resolved(struct lookup_waiter *waiter, const struct resolver_answer *answer)
{
	struct dial *dial = (struct dial *)waiter;
	struct address_text refused = { "" };

	keep_permitted(dial, answer, AF_INET, &refused);
	keep_permitted(dial, answer, AF_INET6, &refused);
	if (dial->count > 0)
		try_next(dial, 0);
	else if (refused.text[0])
		give_up(dial, DENY_PRIVATE, refused.text);
	else if (answer->result == EAI_NONAME || answer->result == EAI_NODATA)
		fail(dial, "the name does not resolve on the host");
	else
		fail(dial, "the host's resolver gave no address");
}

static void resolve(struct dial *dial, const char *host)
{
	if (strcmp(host, "localhost") != 0) {
		lookups_add(dial->dialer->lookups, host, &dial->waiter);
		return;
	}
	/* A server that was told "localhost" listens on either one. */
	dial->addresses[dial->count++] = address_loopback(AF_INET, port_to_dial(dial));
	dial->addresses[dial->count++] = address_loopback(AF_INET6, port_to_dial(dial));
	try_next(dial, 0);
}

void dial_start(const struct dialer *dialer, int client, const struct destination *to)
{
	union address fixed;

	if (!connections_reserve(dialer->connections)) {
		deny_log_add(dialer->deny_log, DENY_FAILED, to->host, to->port,
			     "too many connections at once");
		relay_reset(client);
		return;
	}

	struct dial *dial = xcalloc(1, sizeof(*dial));

	*dial = (struct dial){ .waiter.on_answer = on_resolved,
			       .dialer = dialer,
			       .destination = *to,
			       .unsent.port = to->port,
			       .client = client,
			       .server = -1,
			       .proxied = proxy_serves(dialer->proxy, to->host, to->port) };
	memcpy(dial->unsent.host, to->host, sizeof(to->host));
	connections_add_unsent(dialer->connections, &dial->unsent);
	/* An address is checked even if a proxy would be the one to dial it. */
	if (!to->private && rules_fixed_address(to->host, 0, &fixed) && address_is_private(&fixed))
		give_up(dial, DENY_PRIVATE, address_text(&fixed).text);
	else if (dial->proxied && dialer->proxy->is_unusable) /* its value may hold a password */
		fail(dial, "it is not of the form http://[USER:PASSWORD@]HOST[:PORT]");
	else
		resolve(dial, dial->proxied ? dialer->proxy->host : dial->destination.host);
}
