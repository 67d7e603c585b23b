/*
 * One process at a time may change a draft: it holds an flock on the draft's directory, or its
 * sandbox still runs. Views share a second lock, which keeps such a process from starting. One that
 * is running a command lets them in.
 */
#pragma once

#include "launcher/draft/store.h"

/*
 * As store_find(), and takes both locks. With `make`, a missing directory is made. A draft that is
 * in use is refused (`draft-busy`), after about a second at most.
 */
int lock_acquire(struct draft *draft, bool make, struct error *error);
/* As store_find(), for a view. Sets `is_shared`. */
int lock_share(struct draft *draft, struct error *error);
/* As lock_acquire() if the draft is idle, else as lock_share(). */
int lock_for_reading(struct draft *draft, struct error *error);
/* After lock_acquire(), once the draft is fit to be seen. */
void lock_admit_views(const struct draft *draft);
/* For a view: keeps all that would change the draft away until lock_give_back(), if it can. */
bool lock_borrow(const struct draft *draft);
void lock_give_back(const struct draft *draft);
void lock_release(const struct draft *draft);
bool lock_is_busy(const struct draft *draft);
/* Adds the fault `draft-busy`. */
int lock_refuse_busy(const struct draft *draft, struct error *error);
