/* Where the links of a listing lead. Nothing here touches the disk. */
#pragma once

#include "launcher/tree/listing.h"

/*
 * Refuses, with tree-symlink, a link that is absolute, loops, or leaves the tree at any step, also
 * by way of other links. One that leads to nothing inside the tree is fine.
 */
int links_check(const struct listing *listing, const struct place *top, struct error *error);
