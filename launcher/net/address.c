#include "launcher/net/address.h"

#include <arpa/inet.h>
#include <errno.h>
#include <string.h>

#include "base/memory.h"
#include "policy/units.h"

static const char *const private_networks[] = {
	"0.0.0.0/8",      /* a connection to 0.0.0.0 reaches the loopback */
	"10.0.0.0/8",     /* private */
	"100.64.0.0/10",  /* carriers' NAT, VPNs, and one cloud's metadata service */
	"127.0.0.0/8",    /* loopback */
	"169.254.0.0/16", /* link-local */
	"172.16.0.0/12",  /* private */
	"192.0.0.0/24",   /* protocol assignments */
	"192.168.0.0/16", /* private */
	"224.0.0.0/3",    /* multicast, reserved and broadcast */
	"::/96",          /* with :: and ::1 */
	"64:ff9b:1::/48", /* local translation to IPv4 */
	"fc00::/7",       /* unique local */
	"fe80::/9",       /* link-local and site-local */
	"ff00::/8",       /* multicast */
};

/* IPv6 networks that lead to an IPv4 address, which starts at the given byte. */
static const struct wrapper {
	const char *network;
	size_t offset;
} wrappers[] = {
	{ "::ffff:0:0/96", 12 },
	{ "64:ff9b::/96", 12 },
	{ "2002::/16", 2 },
};

bool address_parse(const char *text, uint16_t port, union address *address)
{
	*address = address_ipv4(0, port);
	if (inet_pton(AF_INET, text, &address->v4.sin_addr) == 1)
		return true;
	*address = address_loopback(AF_INET6, port);
	return inet_pton(AF_INET6, text, &address->v6.sin6_addr) == 1;
}

union address address_ipv4(uint32_t host_order, uint16_t port)
{
	return (union address){ .v4 = { .sin_family = AF_INET,
					.sin_port = htons(port),
					.sin_addr.s_addr = htonl(host_order) } };
}

union address address_loopback(int family, uint16_t port)
{
	if (family == AF_INET)
		return address_ipv4(INADDR_LOOPBACK, port);
	return (union address){ .v6 = { .sin6_family = AF_INET6,
					.sin6_port = htons(port),
					.sin6_addr = in6addr_loopback } };
}

static bool is_ipv4(const union address *address)
{
	return address->any.sa_family == AF_INET;
}

static const uint8_t *bytes_of(const union address *address)
{
	return is_ipv4(address) ? (const uint8_t *)&address->v4.sin_addr
				: address->v6.sin6_addr.s6_addr;
}

socklen_t address_size(const union address *address)
{
	return is_ipv4(address) ? sizeof(address->v4) : sizeof(address->v6);
}

uint16_t address_port(const union address *address)
{
	return ntohs(is_ipv4(address) ? address->v4.sin_port : address->v6.sin6_port);
}

void address_set_port(union address *address, uint16_t port)
{
	*(is_ipv4(address) ? &address->v4.sin_port : &address->v6.sin6_port) = htons(port);
}

struct address_text address_text(const union address *address)
{
	struct address_text result = { "" };

	inet_ntop(address->any.sa_family, bytes_of(address), result.text, sizeof(result.text));
	return result;
}

bool address_equal(const union address *one, const union address *other)
{
	return is_ipv4(one) == is_ipv4(other) && address_port(one) == address_port(other) &&
	       memcmp(bytes_of(one), bytes_of(other), is_ipv4(one) ? 4 : 16) == 0;
}

bool address_within(const union address *address, const char *network)
{
	const char *slash = strchrnul(network, '/');
	AUTO(string) char *text = xstrndup(network, (size_t)(slash - network));
	uint64_t width = is_ipv4(address) ? 32 : 128;
	uint64_t bits = width;
	union address start;

	if (!address_parse(text, 0, &start) || is_ipv4(&start) != is_ipv4(address) ||
	    (*slash && units_parse_count(slash + 1, &bits) < 0) || bits > width)
		return false;

	const uint8_t *one = bytes_of(address);
	const uint8_t *other = bytes_of(&start);

	return memcmp(one, other, bits / 8) == 0 &&
	       (bits % 8 == 0 || (one[bits / 8] ^ other[bits / 8]) >> (8 - bits % 8) == 0);
}

bool address_is_loopback(const union address *address)
{
	return address_within(address, "127.0.0.0/8") || address_within(address, "::1");
}

bool address_is_localhost(const union address *address)
{
	return address_within(address, "127.0.0.1") || address_within(address, "::1");
}

static union address unwrap(const union address *address)
{
	for (size_t i = 0; i < ARRAY_SIZE(wrappers); i++) {
		uint32_t inner;

		if (address_within(address, wrappers[i].network)) {
			memcpy(&inner, address->v6.sin6_addr.s6_addr + wrappers[i].offset,
			       sizeof(inner));
			return address_ipv4(ntohl(inner), 0);
		}
	}
	return *address;
}

bool address_is_private(const union address *address)
{
	union address plain = unwrap(address);

	for (size_t i = 0; i < ARRAY_SIZE(private_networks); i++) {
		if (address_within(&plain, private_networks[i]))
			return true;
	}
	return false;
}

int address_listen(const union address *address, int fd, int type)
{
	const int on = 1;

	if (type != SOCK_STREAM)
		return bind(fd, &address->any, address_size(address));
	/* So that the last run's closed connections don't keep the port. */
	if (setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &on, sizeof(on)) < 0 ||
	    bind(fd, &address->any, address_size(address)) < 0)
		return -1;
	return listen(fd, SOMAXCONN);
}

bool address_family_missing(const union address *address)
{
	return !is_ipv4(address) && (errno == EAFNOSUPPORT || errno == EADDRNOTAVAIL);
}
