/* Brings in the defaults that language runtimes keep in /etc, where /usr is the host's. */
#pragma once

#include "launcher/mount/sources.h"

/*
 * Adds one mount of the cache, and a link in /etc for each runtime; or, where that won't do, a
 * source for each file. Adds the paths that stay out to `withheld`. Writes only if `may_create`.
 */
int etc_defaults_pin(struct sources *sources, const struct policy *policy, bool may_create,
		     struct strings *withheld, struct error *error);
