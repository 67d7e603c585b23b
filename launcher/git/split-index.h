/* A split index keeps most entries in a shared file, and says which are deleted or replaced. */
#pragma once

#include "launcher/git/index.h"

/* Adds to what git_index_find() found in the git directory's "index", if that is split. */
bool git_split_index_find(int directory, size_t id_bytes, const struct strings *paths,
			  struct git_entries *tracked);
/* How many bits below `limit` are set in `count` big-endian words of an EWAH bitmap. */
uint64_t git_ewah_rank(const char *words, size_t count, uint64_t limit);
