/* What every sandbox has, whatever its policy: /proc, /dev, and the files that name its user. */
#pragma once

#include "launcher/mount/sources.h"

#define SANDBOX_HOST_NAME "pinwrap"

void system_pin_kernel(struct sources *sources);
/*
 * Sets sources->user too. `resolv_conf` is the text of /etc/resolv.conf, which
 * the host's network ignores in favour of the host's own. `network_status` is that of
 * DENY_STATUS_FILE, or NULL.
 */
int system_pin_files(struct sources *sources, const struct policy *policy, const char *resolv_conf,
		     const char *network_status, struct error *error);
/* The text of /etc/nsswitch.conf. */
const char *system_nsswitch_conf(enum network_mode mode);
