/*
 * Notes the TCP connections for which there is no door. The kernel refuses those by itself, so a
 * raw socket in the sandbox's namespace shows their first packets. It enforces nothing.
 */
#pragma once

#include "launcher/net/helper/hosts.h"
#include "launcher/net/helper/loop.h"
#include "launcher/net/helper/notes.h"
#include "launcher/net/rules.h"

/* All of it is borrowed. */
struct knocks {
	const struct grants *grants;
	const struct hosts *hosts;
	struct notes *notes;
};

/* Makes that socket, which takes CAP_NET_RAW. A failure is -1, with errno. */
int knocks_socket(void);
/* Takes over that socket. `knocks` must outlive the loop. */
void knocks_watch(struct knocks *knocks, struct event_base *loop, int fd);
