#include "launcher/net/helper/listeners.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "base/fd.h"
#include "launcher/net/helper/inside.h"

enum {
	/* That only wildcards match. */
	MAX_NAMES = 1024,
	/* So that a flood of clients leaves the loop its turn. */
	MAX_CLIENTS_PER_EVENT = 64,
};

struct listener {
	struct listeners *listeners;
	struct event *readable;
	union address address; /* in the sandbox; for a published port, where it leads */
	struct host *host;     /* that has the address, or NULL */
	bool is_published;
	bool is_new; /* a proposal has added it */
};

/* `allow = localhost:80`, `allow = 127.0.0.1:80` and `forward = 80` all have one socket. */
static struct destination destination_of(const struct listener *listener)
{
	const struct grants *grants = listener->listeners->grants;
	uint16_t port = address_port(&listener->address);
	bool is_localhost = !listener->host && address_is_localhost(&listener->address);
	const struct grant *forward = is_localhost ? rules_forward(grants, port) : NULL;
	struct destination to = { "localhost", port, .private = true };

	if (listener->is_published) {
		to.inside = true;
	} else if (forward) {
		to.port = forward->port;
	} else {
		const struct address_text address = address_text(&listener->address);
		const char *host = listener->host ? listener->host->name : address.text;

		/* Of two rules for one socket, the one that permits more counts. */
		if (is_localhost &&
		    rules_permit(grants, "localhost", port) >= rules_permit(grants, host, port))
			host = "localhost";
		snprintf(to.host, sizeof(to.host), "%s", host);
		to.private = rules_permit(grants, host, port) == PERMIT_PRIVATE;
	}
	return to;
}

static void on_clients(evutil_socket_t fd, short what, void *context)
{
	const struct listener *listener = context;
	const struct destination destination = destination_of(listener);

	(void)what;
	if (listener->host)
		hosts_touch(listener->listeners->hosts, listener->host);
	for (int i = 0; i < MAX_CLIENTS_PER_EVENT; i++) {
		int client = accept4(fd, NULL, NULL, SOCK_NONBLOCK | SOCK_CLOEXEC);

		if (client < 0)
			return;
		dial_start(listener->listeners->dialer, client, &destination);
	}
}

static void serve(struct listeners *listeners, int fd, struct listener model)
{
	struct listener *listener = xcalloc(1, sizeof(*listener));

	*listener = model;
	listener->listeners = listeners;
	listener->is_new = listeners->is_proposing;
	listener->readable =
		loop_event(listeners->loop, fd, EV_READ | EV_PERSIST, on_clients, listener);
	event_add(listener->readable, NULL);
	VEC_PUSH(&listeners->list, listener);
	listeners->available--;
}

/* Closes those of `host`, or for NULL the new ones. Their connections go on. */
static void close_listeners(struct listeners *listeners, const struct host *host)
{
	size_t kept = 0;

	VEC_EACH (listener, &listeners->list) {
		if (host ? (*listener)->host != host : !(*listener)->is_new) {
			listeners->list.items[kept++] = *listener;
			continue;
		}

		int fd = event_get_fd((*listener)->readable);

		event_free((*listener)->readable);
		close(fd);
		free(*listener);
		listeners->available++;
	}
	listeners->list.count = kept;
}

static void forget(struct listeners *listeners, struct host *host)
{
	close_listeners(listeners, host);
	hosts_remove(listeners->hosts, host);
}

static bool may_forget(const struct host *host)
{
	return !host->is_fixed && !host->is_new;
}

/* Forgets the wildcards' name that was used longest ago, unless that is `spared`. */
static bool forget_oldest(struct listeners *listeners, const struct host *spared)
{
	struct host *host;

	TAILQ_FOREACH (host, &listeners->hosts->list, link)
		if (may_forget(host) && host != spared) {
			forget(listeners, host);
			return true;
		}
	return false;
}

static int make_room(struct listeners *listeners, const struct host *spared, struct error *error)
{
	while (listeners->available == 0)
		if (!forget_oldest(listeners, spared)) {
			error_set(error, ERROR_LIMIT_EXCEEDED,
				  "too many hosts and ports: they need more than %zu sockets",
				  listeners->list.count);
			return error_hint(
				error,
				"allow fewer, or use a wildcard; there can be %d, and at most a third of \"ulimit -Hn\"",
				MAX_LISTENERS);
		}
	return 0;
}

static bool is_open(const struct listeners *listeners, const union address *address)
{
	VEC_EACH (listener, &listeners->list)
		if (!(*listener)->is_published && address_equal(&(*listener)->address, address))
			return true;
	return false;
}

/* The routes come only once the proposal holds. Whether there is a ::1 must still show. */
static int listen_at(int fd, const union address *address)
{
	const int on = 1;

	/* The second lets a server inside have the port on 0.0.0.0: see shared-ports.h. */
	if (!address_is_localhost(address) &&
	    (setsockopt(fd, IPPROTO_IP, IP_FREEBIND, &on, sizeof(on)) < 0 ||
	     setsockopt(fd, SOL_SOCKET, SO_REUSEPORT, &on, sizeof(on)) < 0))
		return -1;
	return address_listen(address, fd, SOCK_STREAM);
}

static int open_listener(struct listeners *listeners, union address address, struct host *host,
			 bool needs_family, struct error *error)
{
	if (is_open(listeners, &address))
		return 0;
	if (make_room(listeners, host, error) < 0)
		return -1;

	AUTO(fd) int fd = inside_socket(listeners->inside, address.any.sa_family, SOCK_STREAM);

	if (fd >= 0 && listen_at(fd, &address) == 0) {
		serve(listeners, fd_steal(&fd),
		      (struct listener){ .address = address, .host = host });
		return 0;
	}
	if (!needs_family && address_family_missing(&address))
		return 0;
	error_errno(error, ERROR_PORT_UNAVAILABLE, "can't listen on port %u in the sandbox",
		    address_port(&address));
	if (errno != EADDRINUSE)
		return -1;
	return error_hint(
		error,
		address_is_localhost(&address)
			? "end the server that has it there, or use another: --forward OTHER:PORT"
			: "have the server there listen on 127.0.0.1, or allow only HOST:PORT");
}

static int open_localhost(struct listeners *listeners, uint16_t port, struct error *error)
{
	if (open_listener(listeners, address_loopback(AF_INET, port), NULL, true, error) < 0)
		return -1;
	return open_listener(listeners, address_loopback(AF_INET6, port), NULL, false, error);
}

static int open_port(struct listeners *listeners, struct host *host, const struct grant *grant,
		     struct error *error)
{
	return rules_match(grant, host->name)
		       ? open_listener(listeners, address_ipv4(host->address, grant->port), host,
				       true, error)
		       : 0;
}

static struct host *open_name(struct listeners *listeners, const char *name, struct error *error)
{
	struct host *host = hosts_add(listeners->hosts, name);

	if (!host) {
		error_add(error, ERROR_LIMIT_EXCEEDED, 0, "the addresses for names are used up");
		return NULL;
	}
	host->is_new = listeners->is_proposing;
	VEC_EACH (grant, listeners->grants)
		if (open_port(listeners, host, grant, error) < 0) {
			/* The address would lead to whoever has the port. */
			forget(listeners, host);
			return NULL;
		}
	return host;
}

int listeners_address(struct listeners *listeners, const char *name, uint32_t *host_order,
		      struct error *error)
{
	struct host *host = hosts_by_name(listeners->hosts, name);
	const struct host *other;
	size_t count = 0;

	if (!host && !(host = open_name(listeners, name, error)))
		return -1;
	hosts_touch(listeners->hosts, host);
	*host_order = host->address;
	TAILQ_FOREACH (other, &listeners->hosts->list, link)
		count += may_forget(other);
	if (count > MAX_NAMES)
		forget_oldest(listeners, host);
	return 0;
}

static int open_allowed(struct listeners *listeners, const struct grant *grant, struct error *error)
{
	union address fixed;
	struct host *host;

	if (strcmp(grant->host, "localhost") == 0)
		return open_localhost(listeners, grant->port, error);
	if (address_parse(grant->host, grant->port, &fixed))
		return open_listener(listeners, fixed, NULL, true, error);
	if (grant->host[0] != '*' && !hosts_by_name(listeners->hosts, grant->host))
		return open_name(listeners, grant->host, error) ? 0 : -1;
	/* A client may have these addresses already. */
	TAILQ_FOREACH (host, &listeners->hosts->list, link)
		if (open_port(listeners, host, grant, error) < 0)
			return -1;
	return 0;
}

static int open_grant(struct listeners *listeners, struct grant *grant, struct error *error)
{
	if (grant->kind == GRANT_ALLOW)
		return open_allowed(listeners, grant, error);
	if (grant->kind == GRANT_FORWARD)
		return open_localhost(listeners, grant->listen, error);
	if (make_room(listeners, NULL, error) < 0)
		return -1;
	serve(listeners, fd_steal(&grant->listener),
	      (struct listener){ .address = address_loopback(AF_INET, grant->port),
				 .is_published = true });
	return 0;
}

int listeners_propose(struct listeners *listeners, size_t first, struct error *error)
{
	listeners->is_proposing = true;
	for (size_t i = first; i < listeners->grants->count; i++)
		if (open_grant(listeners, &listeners->grants->items[i], error) < 0)
			return -1;
	return 0;
}

static bool is_spelled_out(const struct grants *grants, const char *name)
{
	VEC_EACH (grant, grants)
		if (strcmp(grant->host, name) == 0)
			return true;
	return false;
}

void listeners_settle(struct listeners *listeners, bool keeps)
{
	if (!keeps)
		close_listeners(listeners, NULL);
	VEC_EACH (listener, &listeners->list)
		(*listener)->is_new = false;
	for (struct host *host = TAILQ_FIRST(&listeners->hosts->list), *next; host; host = next) {
		next = TAILQ_NEXT(host, link);
		if (keeps) {
			host->is_fixed =
				host->is_fixed || is_spelled_out(listeners->grants, host->name);
			host->is_new = false;
		} else if (host->is_new) {
			hosts_remove(listeners->hosts, host);
		}
	}
	listeners->is_proposing = false;
}
