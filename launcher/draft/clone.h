/* Starts a draft as a copy of another. GNU cp does the copying. */
#pragma once

#include "launcher/draft/store.h"

/*
 * `origin` is locked for reading, and has its record read. The copy appears whole or not at all.
 * Returns 1, or 0 if a draft has taken the name meanwhile.
 */
int clone_draft(struct draft *origin, const struct draft *draft, struct error *error);
