/* One thread's work on files: it hashes each, and copies it if `spec->copy` is set. */
#pragma once

#include <stdatomic.h>

#include "launcher/tree/cursor.h"
#include "launcher/tree/scan-spec.h"

/* What all threads of a scan share. */
struct transfer_shared {
	_Atomic uint64_t bytes_done;
	atomic_bool stopped;
};

struct transfer {
	const struct scan_spec *spec;
	struct transfer_shared *shared;
	struct cursor source;
	struct cursor copy;
	bool cannot_clone;
	uint8_t *chunk;
};

struct transfer transfer_start(const struct scan_spec *spec, struct transfer_shared *shared);
void transfer_cleanup(struct transfer *transfer);
/* Replaces the entry's stamp by its hash. Fails without a fault once `stopped` is set. */
int transfer_file(struct transfer *transfer, struct entry *entry, struct error *error);
