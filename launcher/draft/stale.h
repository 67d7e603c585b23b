/* Tells whether a draft hides something that the workspace has changed since. */
#pragma once

#include "launcher/draft/store.h"

/* What git ignores does not count. True when in doubt. The draft is locked, and not running. */
bool stale_hides_edits(const struct draft *draft);
