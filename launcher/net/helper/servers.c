#include "launcher/net/helper/servers.h"

#include <linux/inet_diag.h>
#include <linux/netlink.h>
#include <linux/sock_diag.h>
#include <netinet/tcp.h>
#include <string.h>

#include "launcher/net/address.h"

int servers_socket(void)
{
	return socket(AF_NETLINK, SOCK_RAW | SOCK_NONBLOCK | SOCK_CLOEXEC, NETLINK_SOCK_DIAG);
}

static bool serves_localhost(const struct inet_diag_msg *server)
{
	static const uint32_t any[4];
	union address address = address_loopback(server->idiag_family, 0);

	if (server->idiag_family == AF_INET)
		address.v4.sin_addr.s_addr = server->id.idiag_src[0];
	else
		memcpy(&address.v6.sin6_addr, server->id.idiag_src, sizeof(any));
	/* The last is how Java binds 127.0.0.1. */
	return memcmp(server->id.idiag_src, any, sizeof(any)) == 0 ||
	       address_is_localhost(&address) || address_within(&address, "::ffff:127.0.0.1");
}

/* The kernel makes each part of its answer as the last is read, so none is waited for. */
static void list_family(int fd, uint8_t family, struct port_set *ports)
{
	const struct {
		struct nlmsghdr header;
		struct inet_diag_req_v2 body;
	} request = { { sizeof(request), SOCK_DIAG_BY_FAMILY, NLM_F_REQUEST | NLM_F_DUMP, 0, 0 },
		      { family, IPPROTO_TCP, .idiag_states = 1U << TCP_LISTEN } };
	_Alignas(struct nlmsghdr) char part[32768];
	ssize_t length;

	if (send(fd, &request, sizeof(request), 0) < 0)
		return;
	while ((length = recv(fd, part, sizeof(part), 0)) > 0) {
		struct nlmsghdr header;
		struct inet_diag_msg server;

		for (size_t at = 0; at + NLMSG_LENGTH(sizeof(server)) <= (size_t)length;
		     at += NLMSG_ALIGN(header.nlmsg_len)) {
			memcpy(&header, part + at, sizeof(header));
			memcpy(&server, part + at + sizeof(header), sizeof(server));
			if (header.nlmsg_type != SOCK_DIAG_BY_FAMILY ||
			    header.nlmsg_len < NLMSG_LENGTH(sizeof(server)) ||
			    header.nlmsg_len > (size_t)length - at)
				break;
			if (serves_localhost(&server))
				port_set_add(ports, ntohs(server.id.idiag_sport));
		}
	}
}

void servers_list(int fd, struct port_set *ports)
{
	list_family(fd, AF_INET, ports);
	list_family(fd, AF_INET6, ports);
}
