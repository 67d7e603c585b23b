/*
 * The layers in the state directory, for writes that vanish: an image's, and each overlay's where a
 * tmpfs has no user.* attributes (before Linux 6.6), without which a directory can't be replaced.
 */
#pragma once

#include "launcher/mount/plan.h"

/* In a source's `layer`. */
#define LAYER_UPPER "upper"
#define LAYER_WORK "work"

/* Refuses what layers_make() would, and writes nothing. */
int layer_check(const struct image *image, struct error *error);
/* An overlay that can't have one has its layer in memory all the same. */
int layers_make(const struct plan *plan, struct sources *sources, struct error *error);
