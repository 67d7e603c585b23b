/* The one race-safe reading of a whole tree, which hashes it and can copy it on the way. */
#pragma once

#include "launcher/tree/scan-spec.h"

/*
 * Lists the job's source into an empty listing, with each file's hash: that of exactly the bytes
 * copied. No thread outlives the call. After a failure the caller removes what there is of the
 * copy.
 */
int scan_tree(const struct scan_spec *spec, struct listing *listing, struct error *error);
