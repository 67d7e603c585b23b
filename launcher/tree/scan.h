/* Reads a whole tree safely against races, hashes it, and can copy it in the same pass. */
#pragma once

#include "launcher/tree/scan-spec.h"

/*
 * Lists `spec->source` into an empty listing, with each file's hash: that of exactly the bytes
 * copied. No thread outlives the call. After a failure the caller removes the partial copy.
 */
int scan_tree(const struct scan_spec *spec, struct listing *listing, struct error *error);
