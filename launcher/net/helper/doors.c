#include "launcher/net/helper/doors.h"

#include <event2/listener.h>
#include <string.h>

#include "base/fd.h"
#include "launcher/net/helper/inside.h"

enum {
	/* Allowed names that wildcards may add. */
	MAX_NAMES = 1024
};

struct door {
	const struct dialer *dialer;
	struct destination destination;
};

static void on_client(struct evconnlistener *listener, evutil_socket_t client,
		      struct sockaddr *peer, int peer_size, void *context)
{
	struct door *door = context;

	(void)listener;
	(void)peer;
	(void)peer_size;
	dial_start(door->dialer, client, &door->destination);
}

/* A door stays until the helper ends. */
static void serve(struct doors *doors, int listener, const struct destination *destination)
{
	struct door *door = xcalloc(1, sizeof(*door));

	*door = (struct door){ doors->dialer, *destination };
	if (!evconnlistener_new(doors->loop, on_client, door, LEV_OPT_CLOSE_ON_EXEC, 0, listener))
		memory_exhausted();
}

static int open_door(struct doors *doors, const union address *address,
		     const struct destination *destination, struct error *error)
{
	if (doors->room == 0) {
		error_set(error, ERROR_LIMIT_EXCEEDED, "too many hosts and ports");
		return error_hint(error, "allow fewer, or raise the hard limit on open files");
	}

	AUTO(fd) int fd = inside_socket(doors->inside, address->any.sa_family, SOCK_STREAM);

	if (fd < 0 || address_listen(address, fd, SOCK_STREAM) < 0) {
		if (address_family_missing(address) && strcmp(destination->host, "localhost") == 0)
			return 0;
		return error_errno(error, ERROR_PORT_UNAVAILABLE,
				   "can't listen on port %u in the sandbox", address_port(address));
	}
	doors->room--;
	serve(doors, fd_steal(&fd), destination);
	return 0;
}

static int open_localhost(struct doors *doors, uint16_t port, const struct destination *destination,
			  struct error *error)
{
	union address v4 = address_loopback(AF_INET, port);
	union address v6 = address_loopback(AF_INET6, port);

	if (open_door(doors, &v4, destination, error) < 0)
		return -1;
	return open_door(doors, &v6, destination, error);
}

static struct destination destination_of(const struct doors *doors, const char *host, uint16_t port)
{
	return (struct destination){
		host, port, .private = rules_permit(doors->grants, host, port) == PERMIT_PRIVATE
	};
}

/* Whether an earlier rule has the same port of the host. */
static bool repeats(const struct doors *doors, const struct grant *grant, const char *host)
{
	const struct grants earlier = { .items = doors->grants->items,
					.count = (size_t)(grant - doors->grants->items) };

	return rules_permit(&earlier, host, grant->port) != PERMIT_NONE;
}

static int open_name(struct doors *doors, const char *name, uint32_t host_order,
		     struct error *error)
{
	VEC_EACH (grant, doors->grants) {
		if (!rules_match(grant, name) || repeats(doors, grant, name))
			continue;

		union address address = address_ipv4(host_order, grant->port);
		struct destination destination = destination_of(doors, name, grant->port);

		if (open_door(doors, &address, &destination, error) < 0)
			return -1;
	}
	return 0;
}

int doors_address(struct doors *doors, const char *name, uint32_t *host_order, struct error *error)
{
	if (hosts_find(doors->hosts, name, host_order))
		return 0;
	if (doors->name_room == 0)
		return error_set(error, ERROR_LIMIT_EXCEEDED,
				 "wildcards have matched %d names already", MAX_NAMES);
	doors->name_room--;

	const char *kept = hosts_add(doors->hosts, name, host_order);

	if (open_name(doors, kept, *host_order, error) == 0)
		return 0;
	/* The address would lead to whoever has the port. */
	hosts_retire(doors->hosts, *host_order);
	return -1;
}

/* `allow = localhost:80`, `allow = 127.0.0.1:80` and `forward = 80` all want one socket. */
static bool localhost_is_taken(const struct doors *doors, const struct grant *grant,
			       const union address *address)
{
	if (!address_is_localhost(address))
		return false;
	VEC_EACH (other, doors->grants) {
		if (other->kind == GRANT_FORWARD && other->listen == grant->port)
			return true;
	}
	return strcmp(grant->host, "localhost") != 0 &&
	       rules_permit(doors->grants, "localhost", grant->port) != PERMIT_NONE;
}

static int open_allowed(struct doors *doors, const struct grant *grant, struct error *error)
{
	struct destination destination = destination_of(doors, grant->host, grant->port);
	union address fixed;
	uint32_t pooled;

	if (grant->host[0] == '*')
		return 0;
	if (!rules_fixed_address(grant->host, grant->port, &fixed))
		return doors_address(doors, grant->host, &pooled, error);
	if (repeats(doors, grant, grant->host) || localhost_is_taken(doors, grant, &fixed))
		return 0;
	if (strcmp(grant->host, "localhost") == 0)
		return open_localhost(doors, grant->port, &destination, error);
	return open_door(doors, &fixed, &destination, error);
}

int doors_open(struct doors *doors, struct error *error)
{
	doors->name_room = SIZE_MAX;
	VEC_EACH (grant, doors->grants) {
		struct destination local = { "localhost", grant->port, .private = true,
					     .inside = grant->kind == GRANT_PUBLISH };
		int result = 0;

		if (grant->kind == GRANT_PUBLISH)
			serve(doors, grant->listener, &local);
		else if (grant->kind == GRANT_FORWARD)
			result = open_localhost(doors, grant->listen, &local, error);
		else
			result = open_allowed(doors, grant, error);
		if (result < 0)
			return -1;
	}
	doors->name_room = MAX_NAMES;
	return 0;
}
