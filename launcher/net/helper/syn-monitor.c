#include "launcher/net/helper/syn-monitor.h"

#include <linux/filter.h>
#include <netinet/ip.h>
#include <netinet/tcp.h>
#include <string.h>

#include "base/fd.h"

enum {
	/* The longest IP header, and TCP's ports. */
	HEAD_SIZE = 60 + 4,
	MAX_PACKETS_PER_EVENT = 1024,
};

int syn_monitor_socket(void)
{
	/* Only a SYN without an ACK, so that the traffic itself never wakes the helper. */
	struct sock_filter code[] = {
		BPF_STMT(BPF_LDX | BPF_B | BPF_MSH, 0),
		BPF_STMT(BPF_LD | BPF_B | BPF_IND, offsetof(struct tcphdr, th_flags)),
		BPF_STMT(BPF_ALU | BPF_AND | BPF_K, TH_SYN | TH_ACK),
		BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, TH_SYN, 0, 1),
		BPF_STMT(BPF_RET | BPF_K, HEAD_SIZE),
		BPF_STMT(BPF_RET | BPF_K, 0),
	};
	const struct sock_fprog program = { ARRAY_SIZE(code), code };
	const int on = 1;
	AUTO(fd) int fd = socket(AF_INET, SOCK_RAW | SOCK_NONBLOCK | SOCK_CLOEXEC, IPPROTO_TCP);

	if (fd < 0 || setsockopt(fd, SOL_SOCKET, SO_ATTACH_FILTER, &program, sizeof(program)) < 0 ||
	    setsockopt(fd, SOL_SOCKET, SO_LOCK_FILTER, &on, sizeof(on)) < 0)
		return -1;
	return fd_steal(&fd);
}

static void log_if_denied(const struct syn_monitor *syn_monitor, uint32_t host_order, uint16_t port)
{
	const union address address = address_ipv4(host_order, port);
	const struct address_text text = address_text(&address);
	const char *name = hosts_name(syn_monitor->hosts, host_order);
	const char *host = name ? name : text.text;

	/* Connections to other loopback addresses stay in the sandbox, and are not logged. */
	if (!*host || port == 0 || (!name && address_is_loopback(&address)) ||
	    rules_permit(syn_monitor->grants, host, port) != PERMIT_NONE)
		return;
	if (!name && address_is_private(&address))
		deny_log_add(syn_monitor->deny_log, DENY_PRIVATE, host, port, host);
	else if (rules_permit(syn_monitor->grants, host, 0) == PERMIT_NONE)
		deny_log_add(syn_monitor->deny_log, DENY_ADDRESS, host, port, "");
	else
		deny_log_add(syn_monitor->deny_log, DENY_PORT, host, port, "");
}

static void on_readable(evutil_socket_t fd, short what, void *context)
{
	(void)what;
	for (int i = 0; i < MAX_PACKETS_PER_EVENT; i++) {
		union {
			struct iphdr header;
			uint8_t bytes[HEAD_SIZE];
		} packet = { .bytes = { 0 } };
		uint16_t port;

		if (recv(fd, &packet, sizeof(packet), 0) < 0)
			return;
		memcpy(&port,
		       packet.bytes + (size_t)packet.header.ihl * 4 +
			       offsetof(struct tcphdr, th_dport),
		       sizeof(port));
		log_if_denied(context, ntohl(packet.header.daddr), ntohs(port));
	}
}

void syn_monitor_start(struct syn_monitor *syn_monitor, struct event_base *loop, int fd)
{
	event_add(loop_event(loop, fd, EV_READ | EV_PERSIST, on_readable, syn_monitor), NULL);
}
