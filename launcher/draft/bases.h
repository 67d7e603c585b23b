/* The content of baselines, by its hash, for a merge. Only text is kept: git merges nothing else.
 */
#pragma once

#include "launcher/draft/node.h"
#include "launcher/draft/store.h"

#define BASES_MAX_SIZE (16ULL << 20)

/* Copies the file at `path`, if it still has the node's hash. A failure only prevents a merge. */
void bases_keep(const struct draft *draft, int root, const char *path, const struct node *node);
/* Writes out that content. -1 with errno, which is ENOENT if it was not kept. */
int bases_copy(const struct draft *draft, const struct node *node, int out);
/* By git's rule: no NUL near the start. */
bool bases_is_text(int root, const char *path);
