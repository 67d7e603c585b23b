/* The policy's hide, show, read-only and writable patterns become protections. */
#pragma once

#include "launcher/mount/sources.h"

int match_patterns(struct sources *sources, const struct policy *policy, struct error *error);
