/* An IPv4 or IPv6 address with a port, and which addresses count as private. */
#pragma once

#include <netinet/in.h>
#include <stdbool.h>
#include <sys/socket.h>

union address {
	struct sockaddr any;
	struct sockaddr_in v4;
	struct sockaddr_in6 v6;
};

struct address_text {
	char text[INET6_ADDRSTRLEN];
};

/* Whether `text` is an address, without brackets. */
bool address_parse(const char *text, uint16_t port, union address *address);
union address address_ipv4(uint32_t host_order, uint16_t port);
/* 127.0.0.1 or ::1. */
union address address_loopback(int family, uint16_t port);

socklen_t address_size(const union address *address);
uint16_t address_port(const union address *address);
void address_set_port(union address *address, uint16_t port);
/* Without the port. */
struct address_text address_text(const union address *address);

/* With the ports. */
bool address_equal(const union address *one, const union address *other);
/* Whether the address lies in `network`, which is "ADDRESS/BITS" or an address. */
bool address_within(const union address *address, const char *network);
bool address_is_loopback(const union address *address);
/* 127.0.0.1 or ::1. */
bool address_is_localhost(const union address *address);
/* Loopback, private, link-local and the like, also when an IPv6 address wraps such an IPv4 one. */
bool address_is_private(const union address *address);

/* Binds `fd`, and listens if it is a stream. A failure is -1, with errno. */
int address_listen(const union address *address, int fd, int type);
/* Whether errno, after making or binding an IPv6 socket, says that there is no IPv6 here. */
bool address_family_missing(const union address *address);
