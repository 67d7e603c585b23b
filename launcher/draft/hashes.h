/*
 * Remembers the hashes of the draft's files, so that one that no run has touched since is not read
 * again. They serve only to compare with baselines: what is shown or applied is read afresh.
 */
#pragma once

#include "launcher/draft/baselines.h"

/* Gives each `after` its hash, if that is known. Returns how many it gave. */
size_t hashes_load(const struct draft *draft, struct baselines *baselines);
/* Does nothing unless more than `loaded` are known. */
void hashes_save(const struct draft *draft, const struct baselines *baselines, size_t loaded);
