/* Logs each refused or failed connection once, to a file that the launcher reads after the run. */
#pragma once

#include "launcher/net/wire.h"

struct deny_log {
	int file;
	VEC(struct deny_entry) written;
};

void deny_log_add(struct deny_log *deny_log, enum deny_kind kind, const char *host, uint16_t port,
		  const char *detail);
