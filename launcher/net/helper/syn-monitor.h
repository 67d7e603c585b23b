/*
 * Logs the TCP connections that no listener accepts. The kernel refuses those by itself, so a raw
 * socket in the sandbox's namespace reads their SYN packets. It enforces nothing.
 */
#pragma once

#include "launcher/net/helper/deny-log.h"
#include "launcher/net/helper/hosts.h"
#include "launcher/net/helper/loop.h"
#include "launcher/net/rules.h"

/* All of it is borrowed. */
struct syn_monitor {
	const struct grants *grants;
	const struct hosts *hosts;
	struct deny_log *deny_log;
};

/* Makes that socket, which takes CAP_NET_RAW. A failure is -1, with errno. */
int syn_monitor_socket(void);
/* Takes over that socket. `syn_monitor` must outlive the loop. */
void syn_monitor_start(struct syn_monitor *syn_monitor, struct event_base *loop, int fd);
