/* The vanishing layer of an image with `mode = overlay`: on disk, in the state directory. */
#pragma once

#include "launcher/mount/sources.h"

/* In image.layer. */
#define LAYER_UPPER "upper"
#define LAYER_WORK "work"

/* Refuses what layer_make() would, and writes nothing. Both do nothing if no layer is needed. */
int layer_check(const struct image *image, struct error *error);
int layer_make(struct image *image, struct error *error);
