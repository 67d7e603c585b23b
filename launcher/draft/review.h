/* Opens a draft for `diff` and `apply`: its changes, each with its conflict if it has one. */
#pragma once

#include "launcher/draft/changes.h"

/* Locks a draft that exists, and gives its changes against the workspace as it is now. */
int review_load(const char *name, struct draft **draft, struct changes *changes,
		struct error *error);
