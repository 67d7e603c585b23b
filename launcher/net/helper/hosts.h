/* Gives each allowed name a loopback address of its own in the sandbox, in host byte order. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "base/buffer.h"

enum {
	/* Name number N is at HOSTS_START + N: 127.77.0.1 and up. */
	HOSTS_START = 0x7f4d0001
};

/* Empty when zeroed. */
struct hosts {
	struct strings names;
};

/* Whether `name` has an address already. */
bool hosts_find(const struct hosts *hosts, const char *name, uint32_t *address);
/* Gives `name` the next address. Returns a copy of the name that is never freed. */
const char *hosts_add(struct hosts *hosts, const char *name, uint32_t *address);
/* Takes the address from its name. It is not given out again. */
void hosts_retire(struct hosts *hosts, uint32_t address);
/* The name that has the address: "" if it is retired, NULL if it was never given out. */
const char *hosts_name(const struct hosts *hosts, uint32_t address);
