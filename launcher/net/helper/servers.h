/* Asks the kernel which TCP ports have a server in the sandbox, without touching any. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* Empty when zeroed. */
struct port_set {
	uint8_t bits[(UINT16_MAX + 1) / 8];
};

static inline void port_set_add(struct port_set *set, uint16_t port)
{
	set->bits[port / 8] |= (uint8_t)(1U << port % 8);
}

static inline bool port_set_has(const struct port_set *set, uint16_t port)
{
	return set->bits[port / 8] >> port % 8 & 1;
}

/* A socket for the current network namespace. A failure is -1, with errno. */
int servers_socket(void);
/* Adds the ports on which something listens at localhost; none, if the kernel does not tell. */
void servers_list(int fd, struct port_set *ports);
