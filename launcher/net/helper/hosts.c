#include "launcher/net/helper/hosts.h"

#include <string.h>

bool hosts_find(const struct hosts *hosts, const char *name, uint32_t *address)
{
	for (size_t i = 0; i < hosts->names.count; i++) {
		if (strcmp(hosts->names.items[i], name) == 0) {
			*address = HOSTS_START + (uint32_t)i;
			return true;
		}
	}
	return false;
}

const char *hosts_add(struct hosts *hosts, const char *name, uint32_t *address)
{
	*address = HOSTS_START + (uint32_t)hosts->names.count;
	strings_add(&hosts->names, name);
	return hosts->names.items[hosts->names.count - 1];
}

void hosts_retire(struct hosts *hosts, uint32_t address)
{
	/* The old name is not freed, since open sockets may still point to it. */
	hosts->names.items[address - HOSTS_START] = xstrdup("");
}

const char *hosts_name(const struct hosts *hosts, uint32_t address)
{
	uint32_t index = address - HOSTS_START;

	return index < hosts->names.count ? hosts->names.items[index] : NULL;
}
