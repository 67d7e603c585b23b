#include "launcher/net/helper/hosts.h"

#include <string.h>

enum {
	/* The broadcast address of 127.0.0.0/8. */
	HOSTS_END = 0x7fffffff
};

void hosts_init(struct hosts *hosts)
{
	TAILQ_INIT(&hosts->list);
}

struct host *hosts_by_name(const struct hosts *hosts, const char *name)
{
	struct host *host;

	TAILQ_FOREACH (host, &hosts->list, link)
		if (strcmp(host->name, name) == 0)
			break;
	return host;
}

struct host *hosts_by_address(const struct hosts *hosts, uint32_t address)
{
	struct host *host;

	TAILQ_FOREACH (host, &hosts->list, link)
		if (host->address == address)
			break;
	return host;
}

struct host *hosts_add(struct hosts *hosts, const char *name)
{
	if (hosts->given == HOSTS_END - HOSTS_START)
		return NULL;

	size_t size = strlen(name) + 1;
	struct host *host = xcalloc(1, sizeof(*host) + size);

	host->address = HOSTS_START + hosts->given++;
	memcpy(host->name, name, size);
	TAILQ_INSERT_TAIL(&hosts->list, host, link);
	return host;
}

void hosts_touch(struct hosts *hosts, struct host *host)
{
	TAILQ_REMOVE(&hosts->list, host, link);
	TAILQ_INSERT_TAIL(&hosts->list, host, link);
}

void hosts_remove(struct hosts *hosts, struct host *host)
{
	TAILQ_REMOVE(&hosts->list, host, link);
	free(host);
}
