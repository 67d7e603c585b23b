/* Mount targets that go through links of the image. */
#pragma once

#include "launcher/mount/sources.h"

/*
 * Gives each source the target that its own leads to inside. The image must not move a mount into
 * a tree of the host, or onto or over another mount. May be called again for later sources.
 */
int image_targets_resolve(struct sources *sources, struct error *error);
