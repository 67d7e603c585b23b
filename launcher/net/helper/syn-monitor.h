/*
 * Logs the TCP connections that no listener accepts. The kernel refuses those by itself, so raw
 * sockets in the sandbox's namespace read the packets that open or refuse a connection. It enforces
 * nothing.
 */
#pragma once

#include "launcher/net/helper/deny-log.h"
#include "launcher/net/helper/hosts.h"

/* The pointers are borrowed. */
struct syn_monitor {
	const struct grants *grants;
	const struct hosts *hosts;
	struct deny_log *deny_log;
	int ipv4;
	int ipv6;    /* or -1 */
	int servers; /* a servers_socket(), or -1 */
};

/* Makes such a socket, which takes CAP_NET_RAW. A failure is -1, with errno. */
int syn_monitor_socket(int family);
/* Takes over the sockets. `syn_monitor` must outlive the loop. */
void syn_monitor_start(struct syn_monitor *syn_monitor, struct event_base *loop, int ipv4, int ipv6,
		       int servers);
/* Logs what has come so far, and takes back each port of localhost that has a server by now. */
void syn_monitor_catch_up(struct syn_monitor *syn_monitor);
