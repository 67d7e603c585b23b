/* Writes the new version of a swap under its temporary name. */
#pragma once

#include "launcher/draft/changes.h"
#include "launcher/draft/journal.h"

/* Fills in the swap's inode and stamp. Directories stay open to their owner. */
int stage_swap(const struct draft *draft, const struct changes *changes,
	       const struct journal *journal, struct swap *swap, struct error *error);
