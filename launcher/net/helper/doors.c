#include "launcher/net/helper/doors.h"

#include <event2/listener.h>
#include <string.h>

#include "base/fd.h"
#include "launcher/net/helper/dial.h"
#include "launcher/net/helper/inside.h"

struct door {
	struct helper *helper;
	struct destination destination;
};

static void on_client(struct evconnlistener *listener, evutil_socket_t client,
		      struct sockaddr *peer, int peer_size, void *context)
{
	struct door *door = context;

	(void)listener;
	(void)peer;
	(void)peer_size;
	dial_start(door->helper, client, &door->destination);
}

/* A door stays until the helper ends. */
static void serve(struct helper *helper, int listener, const struct destination *destination)
{
	struct door *door = xcalloc(1, sizeof(*door));

	*door = (struct door){ helper, *destination };
	if (!evconnlistener_new(helper->loop, on_client, door, LEV_OPT_CLOSE_ON_EXEC, 0, listener))
		memory_exhausted();
}

static int open_door(struct helper *helper, const union address *address,
		     const struct destination *destination, struct error *error)
{
	if (helper->listener_room == 0) {
		error_set(error, ERROR_LIMIT_EXCEEDED, "too many hosts and ports");
		return error_hint(error, "allow fewer, or raise the hard limit on open files");
	}

	AUTO(fd) int fd = inside_socket(helper->inside, address->any.sa_family, SOCK_STREAM);

	if (fd < 0 || address_listen(address, fd, SOCK_STREAM) < 0) {
		if (address_family_missing(address) && strcmp(destination->host, "localhost") == 0)
			return 0;
		return error_errno(error, ERROR_PORT_UNAVAILABLE,
				   "can't listen on port %u in the sandbox", address_port(address));
	}
	helper->listener_room--;
	serve(helper, fd_steal(&fd), destination);
	return 0;
}

static int open_localhost(struct helper *helper, uint16_t port,
			  const struct destination *destination, struct error *error)
{
	union address v4 = address_loopback(AF_INET, port);
	union address v6 = address_loopback(AF_INET6, port);

	if (open_door(helper, &v4, destination, error) < 0)
		return -1;
	return open_door(helper, &v6, destination, error);
}

static struct destination destination_of(const struct helper *helper, const char *host,
					 uint16_t port)
{
	return (struct destination){
		host, port, .private = rules_permit(&helper->grants, host, port) == PERMIT_PRIVATE
	};
}

/* Whether an earlier rule has the same port of the host. */
static bool repeats(const struct helper *helper, const struct grant *grant, const char *host)
{
	const struct grants earlier = { .items = helper->grants.items,
					.count = (size_t)(grant - helper->grants.items) };

	return rules_permit(&earlier, host, grant->port) != PERMIT_NONE;
}

static int open_name(struct helper *helper, const char *name, uint32_t host_order,
		     struct error *error)
{
	VEC_EACH (grant, &helper->grants) {
		if (!rules_match(grant, name) || repeats(helper, grant, name))
			continue;

		union address address = address_ipv4(host_order, grant->port);
		struct destination destination = destination_of(helper, name, grant->port);

		if (open_door(helper, &address, &destination, error) < 0)
			return -1;
	}
	return 0;
}

int doors_address(struct helper *helper, const char *name, uint32_t *host_order,
		  struct error *error)
{
	struct strings *names = &helper->names;

	for (size_t i = 0; i < names->count; i++) {
		*host_order = POOL_START + (uint32_t)i;
		if (strcmp(names->items[i], name) == 0)
			return 0;
	}
	if (helper->name_room == 0)
		return error_set(error, ERROR_LIMIT_EXCEEDED,
				 "wildcards have matched %d names already", MAX_NAMES);
	helper->name_room--;
	*host_order = POOL_START + (uint32_t)names->count;
	strings_add(names, name);

	char *kept = names->items[names->count - 1];

	if (open_name(helper, kept, *host_order, error) == 0)
		return 0;
	/* The address would lead to whoever has the port. The doors that did open keep `kept`. */
	names->items[names->count - 1] = xstrdup("");
	return -1;
}

const char *doors_name(const struct helper *helper, uint32_t host_order)
{
	uint32_t index = host_order - POOL_START;

	return index < helper->names.count ? helper->names.items[index] : NULL;
}

/* `allow = localhost:80`, `allow = 127.0.0.1:80` and `forward = 80` all want one socket. */
static bool localhost_is_taken(const struct helper *helper, const struct grant *grant,
			       const union address *address)
{
	if (!address_is_localhost(address))
		return false;
	VEC_EACH (other, &helper->grants) {
		if (other->kind == GRANT_FORWARD && other->listen == grant->port)
			return true;
	}
	return strcmp(grant->host, "localhost") != 0 &&
	       rules_permit(&helper->grants, "localhost", grant->port) != PERMIT_NONE;
}

static int open_allowed(struct helper *helper, const struct grant *grant, struct error *error)
{
	struct destination destination = destination_of(helper, grant->host, grant->port);
	union address fixed;
	uint32_t pooled;

	if (grant->host[0] == '*')
		return 0;
	if (!rules_fixed_address(grant->host, grant->port, &fixed))
		return doors_address(helper, grant->host, &pooled, error);
	if (repeats(helper, grant, grant->host) || localhost_is_taken(helper, grant, &fixed))
		return 0;
	if (strcmp(grant->host, "localhost") == 0)
		return open_localhost(helper, grant->port, &destination, error);
	return open_door(helper, &fixed, &destination, error);
}

int doors_open(struct helper *helper, struct error *error)
{
	helper->name_room = SIZE_MAX;
	VEC_EACH (grant, &helper->grants) {
		struct destination local = { "localhost", grant->port, .private = true,
					     .inside = grant->kind == GRANT_PUBLISH };
		int result = 0;

		if (grant->kind == GRANT_PUBLISH)
			serve(helper, grant->listener, &local);
		else if (grant->kind == GRANT_FORWARD)
			result = open_localhost(helper, grant->listen, &local, error);
		else
			result = open_allowed(helper, grant, error);
		if (result < 0)
			return -1;
	}
	helper->name_room = MAX_NAMES;
	return 0;
}
