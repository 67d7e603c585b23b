/*
 * Gives each allowed name a loopback address of its own in the sandbox, in host byte order. No
 * address is given out twice, so one that a client has cached leads to its host or nowhere.
 */
#pragma once

#include <sys/queue.h>

#include "launcher/net/wire.h"

struct host {
	TAILQ_ENTRY(host) link;
	uint32_t address;
	bool is_fixed; /* a rule spells it out; else only wildcards match it */
	bool is_new;   /* a proposal has added it */
	char name[];
};

struct hosts {
	TAILQ_HEAD(, host) list; /* the one that was used longest ago is first */
	uint32_t given;          /* how many addresses, ever */
};

void hosts_init(struct hosts *hosts);
/* These give NULL if there is none. */
struct host *hosts_by_name(const struct hosts *hosts, const char *name);
struct host *hosts_by_address(const struct hosts *hosts, uint32_t address);
/* NULL once the addresses are used up. */
struct host *hosts_add(struct hosts *hosts, const char *name);
void hosts_touch(struct hosts *hosts, struct host *host);
void hosts_remove(struct hosts *hosts, struct host *host);
