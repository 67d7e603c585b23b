/* The threads that read a scan's files, one per core, while the walk finds more. */
#pragma once

#include "launcher/tree/scan-spec.h"

struct pool;

struct pool *pool_new(const struct scan_spec *spec);
/* Stops the threads and waits for them. The entries must outlive this call. */
void pool_free(struct pool *pool);
DEFINE_AUTO(pool, struct pool *, pool_free)

/* Takes the listing's last entry, of any type; it must get each. Fails once a thread has. */
int pool_add(struct pool *pool, const struct listing *listing, struct error *error);
/* Waits until every file has its hash. */
int pool_finish(struct pool *pool, const struct listing *listing, struct error *error);
