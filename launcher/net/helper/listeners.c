#include "launcher/net/helper/listeners.h"

#include <event2/listener.h>
#include <string.h>

#include "base/fd.h"
#include "launcher/net/helper/inside.h"

enum {
	/* Allowed names that wildcards may add. */
	MAX_NAMES = 1024
};

struct listener {
	const struct dialer *dialer;
	struct destination destination;
};

static void on_client(struct evconnlistener *acceptor, evutil_socket_t client,
		      struct sockaddr *peer, int peer_size, void *context)
{
	struct listener *listener = context;

	(void)acceptor;
	(void)peer;
	(void)peer_size;
	dial_start(listener->dialer, client, &listener->destination);
}

/* A listener stays open until the helper ends. */
static void serve(struct listeners *listeners, int fd, const struct destination *destination)
{
	struct listener *listener = xcalloc(1, sizeof(*listener));

	*listener = (struct listener){ listeners->dialer, *destination };
	if (!evconnlistener_new(listeners->loop, on_client, listener, LEV_OPT_CLOSE_ON_EXEC, 0, fd))
		memory_exhausted();
}

static int open_listener(struct listeners *listeners, const union address *address,
			 const struct destination *destination, struct error *error)
{
	if (listeners->available == 0) {
		error_set(error, ERROR_LIMIT_EXCEEDED, "too many hosts and ports");
		return error_hint(error, "allow fewer, or raise the hard limit on open files");
	}

	AUTO(fd) int fd = inside_socket(listeners->inside, address->any.sa_family, SOCK_STREAM);

	if (fd < 0 || address_listen(address, fd, SOCK_STREAM) < 0) {
		if (address_family_missing(address) && strcmp(destination->host, "localhost") == 0)
			return 0;
		return error_errno(error, ERROR_PORT_UNAVAILABLE,
				   "can't listen on port %u in the sandbox", address_port(address));
	}
	listeners->available--;
	serve(listeners, fd_steal(&fd), destination);
	return 0;
}

static int open_localhost(struct listeners *listeners, uint16_t port,
			  const struct destination *destination, struct error *error)
{
	union address v4 = address_loopback(AF_INET, port);
	union address v6 = address_loopback(AF_INET6, port);

	if (open_listener(listeners, &v4, destination, error) < 0)
		return -1;
	return open_listener(listeners, &v6, destination, error);
}

static struct destination destination_of(const struct listeners *listeners, const char *host,
					 uint16_t port)
{
	return (struct destination){
		host, port, .private = rules_permit(listeners->grants, host, port) == PERMIT_PRIVATE
	};
}

/* Whether an earlier rule has the same port of the host. */
static bool repeats(const struct listeners *listeners, const struct grant *grant, const char *host)
{
	const struct grants earlier = { .items = listeners->grants->items,
					.count = (size_t)(grant - listeners->grants->items) };

	return rules_permit(&earlier, host, grant->port) != PERMIT_NONE;
}

static int open_name(struct listeners *listeners, const char *name, uint32_t host_order,
		     struct error *error)
{
	VEC_EACH (grant, listeners->grants) {
		if (!rules_match(grant, name) || repeats(listeners, grant, name))
			continue;

		union address address = address_ipv4(host_order, grant->port);
		struct destination destination = destination_of(listeners, name, grant->port);

		if (open_listener(listeners, &address, &destination, error) < 0)
			return -1;
	}
	return 0;
}

int listeners_address(struct listeners *listeners, const char *name, uint32_t *host_order,
		      struct error *error)
{
	if (hosts_find(listeners->hosts, name, host_order))
		return 0;
	if (listeners->names_available == 0)
		return error_set(error, ERROR_LIMIT_EXCEEDED,
				 "wildcards have matched %d names already", MAX_NAMES);
	listeners->names_available--;

	const char *kept = hosts_add(listeners->hosts, name, host_order);

	if (open_name(listeners, kept, *host_order, error) == 0)
		return 0;
	/* The address would lead to whoever has the port. */
	hosts_retire(listeners->hosts, *host_order);
	return -1;
}

/* `allow = localhost:80`, `allow = 127.0.0.1:80` and `forward = 80` all want one socket. */
static bool localhost_is_taken(const struct listeners *listeners, const struct grant *grant,
			       const union address *address)
{
	if (!address_is_localhost(address))
		return false;
	VEC_EACH (other, listeners->grants) {
		if (other->kind == GRANT_FORWARD && other->listen == grant->port)
			return true;
	}
	return strcmp(grant->host, "localhost") != 0 &&
	       rules_permit(listeners->grants, "localhost", grant->port) != PERMIT_NONE;
}

static int open_allowed(struct listeners *listeners, const struct grant *grant, struct error *error)
{
	struct destination destination = destination_of(listeners, grant->host, grant->port);
	union address fixed;
	uint32_t pooled;

	if (grant->host[0] == '*')
		return 0;
	if (!rules_fixed_address(grant->host, grant->port, &fixed))
		return listeners_address(listeners, grant->host, &pooled, error);
	if (repeats(listeners, grant, grant->host) || localhost_is_taken(listeners, grant, &fixed))
		return 0;
	if (strcmp(grant->host, "localhost") == 0)
		return open_localhost(listeners, grant->port, &destination, error);
	return open_listener(listeners, &fixed, &destination, error);
}

int listeners_open(struct listeners *listeners, struct error *error)
{
	listeners->names_available = SIZE_MAX;
	VEC_EACH (grant, listeners->grants) {
		struct destination local = { "localhost", grant->port, .private = true,
					     .inside = grant->kind == GRANT_PUBLISH };
		int result = 0;

		if (grant->kind == GRANT_PUBLISH)
			serve(listeners, grant->listener, &local);
		else if (grant->kind == GRANT_FORWARD)
			result = open_localhost(listeners, grant->listen, &local, error);
		else
			result = open_allowed(listeners, grant, error);
		if (result < 0)
			return -1;
	}
	listeners->names_available = MAX_NAMES;
	return 0;
}
