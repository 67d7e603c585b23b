/*
 * Notes the TCP connections for which there is no door. The kernel refuses those by itself, so a
 * raw socket in the sandbox's namespace shows their first packets. It enforces nothing.
 */
#pragma once

#include "launcher/net/helper/helper.h"

/* Makes that socket, which takes CAP_NET_RAW. A failure is -1, with errno. */
int knocks_socket(void);
/* Takes it over. */
void knocks_watch(struct helper *helper, int fd);
