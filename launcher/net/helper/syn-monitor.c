#include "launcher/net/helper/syn-monitor.h"

#include <linux/filter.h>
#include <netinet/ip.h>
#include <netinet/tcp.h>
#include <string.h>

#include "base/fd.h"
#include "launcher/net/helper/servers.h"

enum {
	/* With the longest IPv4 header. A raw IPv6 socket gives none. */
	HEAD_SIZE = 60 + sizeof(struct tcphdr),
	MAX_PACKETS_PER_EVENT = 1024,
};

/* What became of the connections to localhost, in the packets that were read in one go. */
struct batch {
	VEC(uint16_t) refused;
	struct port_set served;
};

int syn_monitor_socket(int family)
{
	/*
	 * A SYN, or the reset that answers one, which has an ACK and the sequence number 0. So the
	 * traffic itself never wakes the helper.
	 */
	struct sock_filter code[] = {
		BPF_STMT(family == AF_INET ? BPF_LDX | BPF_B | BPF_MSH : BPF_LDX | BPF_IMM, 0),
		BPF_STMT(BPF_LD | BPF_B | BPF_IND, offsetof(struct tcphdr, th_flags)),
		BPF_JUMP(BPF_JMP | BPF_JSET | BPF_K, TH_SYN, 3, 0),
		BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, TH_RST | TH_ACK, 0, 3),
		BPF_STMT(BPF_LD | BPF_W | BPF_IND, offsetof(struct tcphdr, th_seq)),
		BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, 0, 0, 1),
		BPF_STMT(BPF_RET | BPF_K, HEAD_SIZE),
		BPF_STMT(BPF_RET | BPF_K, 0),
	};
	const struct sock_fprog program = { ARRAY_SIZE(code), code };
	const int on = 1;
	AUTO(fd) int fd = socket(family, SOCK_RAW | SOCK_NONBLOCK | SOCK_CLOEXEC, IPPROTO_TCP);

	if (fd < 0 || setsockopt(fd, SOL_SOCKET, SO_ATTACH_FILTER, &program, sizeof(program)) < 0 ||
	    setsockopt(fd, SOL_SOCKET, SO_LOCK_FILTER, &on, sizeof(on)) < 0)
		return -1;
	return fd_steal(&fd);
}

static void log_if_denied(const struct syn_monitor *syn_monitor, uint32_t host_order, uint16_t port)
{
	const union address address = address_ipv4(host_order, port);
	const struct address_text text = address_text(&address);
	const struct host *named = hosts_by_address(syn_monitor->hosts, host_order);
	const char *host = named ? named->name : text.text;

	/* Connections to other loopback addresses stay in the sandbox, and are not logged. */
	if (port == 0 || (!named && address_is_loopback(&address)) ||
	    rules_permit(syn_monitor->grants, host, port) != PERMIT_NONE)
		return;
	if (!named && address_is_private(&address))
		deny_log_add(syn_monitor->deny_log, DENY_PRIVATE, host, port, host);
	else if (rules_permit(syn_monitor->grants, host, 0) == PERMIT_NONE)
		deny_log_add(syn_monitor->deny_log, DENY_ADDRESS, host, port, "");
	else
		deny_log_add(syn_monitor->deny_log, DENY_PORT, host, port, "");
}

/* Returns whether there was one. */
static bool read_packet(const struct syn_monitor *syn_monitor, int fd, struct batch *batch)
{
	union {
		struct iphdr header;
		uint8_t bytes[HEAD_SIZE];
	} packet = { .bytes = { 0 } };
	union address sender = { 0 };
	socklen_t size = sizeof(sender);
	bool is_ipv4 = fd == syn_monitor->ipv4;
	struct tcphdr tcp;

	if (recvfrom(fd, &packet, sizeof(packet), 0, &sender.any, &size) < 0)
		return false;
	memcpy(&tcp, packet.bytes + (is_ipv4 ? (size_t)packet.header.ihl * 4 : 0), sizeof(tcp));
	if (!(tcp.th_flags & TH_ACK)) {
		if (is_ipv4)
			log_if_denied(syn_monitor, ntohl(packet.header.daddr), ntohs(tcp.th_dport));
	} else if (address_is_localhost(&sender) && tcp.th_sport != 0) {
		if (tcp.th_flags & TH_SYN)
			port_set_add(&batch->served, ntohs(tcp.th_sport));
		else if (tcp.th_flags == (TH_RST | TH_ACK) && tcp.th_seq == 0)
			VEC_PUSH(&batch->refused, ntohs(tcp.th_sport));
	}
	return true;
}

static bool lists_localhost(const struct deny_log *deny_log)
{
	VEC_EACH (entry, &deny_log->entries)
		if (entry->kind == DENY_LOCALHOST)
			return true;
	return false;
}

/*
 * A client that finds its server at the second address of localhost, or after some tries, was
 * refused nothing. So a port is listed only while no server is known to have it.
 */
static void read_batch(const struct syn_monitor *syn_monitor, bool asks_kernel)
{
	struct deny_log *deny_log = syn_monitor->deny_log;
	struct batch batch = { 0 };

	for (int i = 0; i < MAX_PACKETS_PER_EVENT; i++) {
		bool has_ipv4 = read_packet(syn_monitor, syn_monitor->ipv4, &batch);

		if (!read_packet(syn_monitor, syn_monitor->ipv6, &batch) && !has_ipv4)
			break;
	}
	if (asks_kernel || batch.refused.count > 0)
		servers_list(syn_monitor->servers, &batch.served);
	for (size_t i = deny_log->entries.count; i-- > 0;) {
		const struct deny_entry *entry = &deny_log->entries.items[i];

		if (entry->kind == DENY_LOCALHOST && !entry->is_allowed &&
		    port_set_has(&batch.served, entry->port))
			deny_log_withdraw(deny_log, entry->port);
	}
	VEC_EACH (port, &batch.refused)
		if (!port_set_has(&batch.served, *port) &&
		    !rules_use_localhost(syn_monitor->grants, *port))
			deny_log_add(deny_log, DENY_LOCALHOST, "localhost", *port, "");
	free(batch.refused.items);
}

void syn_monitor_catch_up(struct syn_monitor *syn_monitor)
{
	read_batch(syn_monitor, lists_localhost(syn_monitor->deny_log));
}

static void on_readable(evutil_socket_t fd, short what, void *context)
{
	(void)fd;
	(void)what;
	read_batch(context, false);
}

void syn_monitor_start(struct syn_monitor *syn_monitor, struct event_base *loop, int ipv4, int ipv6,
		       int servers)
{
	syn_monitor->ipv4 = ipv4;
	syn_monitor->ipv6 = ipv6;
	syn_monitor->servers = servers;
	event_add(loop_event(loop, ipv4, EV_READ | EV_PERSIST, on_readable, syn_monitor), NULL);
	if (ipv6 >= 0)
		event_add(loop_event(loop, ipv6, EV_READ | EV_PERSIST, on_readable, syn_monitor),
			  NULL);
}
