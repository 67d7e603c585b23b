/*
 * Keeps a scan of /etc in the state directory, as a tree to mount. A tree never changes once the
 * index names it, and lasts while a run holds a shared lock on it.
 */
#pragma once

#include "launcher/toolchain/etc-scan.h"

/* Returns the locked tree and adds its entries, which may be out of date; or -1. Writes nothing. */
int etc_cache_open(struct etc_entries *entries);
/*
 * Makes a scan the current one, and removes the trees that no run uses. Returns the locked tree; or
 * -1 if there is no place for it, or another launch is at it.
 */
int etc_cache_store(const struct etc_entries *entries, const char *home);
