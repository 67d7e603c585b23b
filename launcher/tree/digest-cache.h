/* Keeps an index of each source in the state directory. What goes wrong there costs only time. */
#pragma once

#include "launcher/tree/stat-index.h"

/* Fills an empty index with the one that is kept for the source `top`, if any. Writes nothing. */
void digest_cache_load(int top, struct stat_index *index);
/*
 * Keeps the index if it can, and drops those that were used longest ago if room is short. `tree` is
 * the canonical path of `top`.
 */
void digest_cache_store(int top, const char *tree, const struct stat_index *index);
