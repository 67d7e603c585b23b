/* Keeps a draft to one user at a time: an flock on its directory, or a sandbox that still runs. */
#pragma once

#include "launcher/draft/store.h"

/*
 * As store_find(), and takes the lock. With `make`, a missing directory is made. A draft that is
 * in use is refused (`draft-busy`), after about a second at most.
 */
int lock_acquire(struct draft *draft, bool make, struct error *error);
void lock_release(const struct draft *draft);
bool lock_is_busy(const struct draft *draft);
/* Adds the fault `draft-busy`. */
int lock_refuse_busy(const struct draft *draft, struct error *error);
