/* Carries bytes from one descriptor to another, a step at a time, without holding up the loop. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/loop.h"
#include "launcher/limits/quota.h"

struct relay {
	struct loop_source source; /* takes the steps */
	char *bytes;               /* those from `start` to `end` wait to be written */
	size_t start;
	size_t end;
	size_t largest_write;
	int from;
	int to;
	bool to_socket;
	struct quota *quota; /* or NULL */
	bool draining;       /* close when `from` is empty, or `left` more bytes were read */
	size_t left;
	int failure; /* the errno that closed it, or 0 */
};

/* A closed one. */
struct relay relay_none(void);
/* Takes over both descriptors. */
void relay_open(struct relay *relay, int from, int to, struct quota *quota);
bool relay_is_open(const struct relay *relay);
/* What to wait for before the next step. */
struct loop_wait relay_wait(const struct relay *relay);
/* Reads or writes once. Tells whether it read, so that the owner may look at the new bytes. */
bool relay_step(struct relay *relay);
/* The command has ended. Others may go on writing, so only what is there by now is carried. */
void relay_drain(struct relay *relay);
void relay_close(struct relay *relay);
