/* Writes down what did not get through, each thing once, for the launcher to read after the run. */
#pragma once

#include "launcher/net/wire.h"

struct notes {
	int file;
	VEC(struct note) written;
};

void notes_add(struct notes *notes, enum note_kind kind, const char *host, uint16_t port,
	       const char *detail);
