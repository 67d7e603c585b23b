/* Looks at each target in the host tree that will hold it. */
#pragma once

#include "launcher/mount/sources.h"

/* Sets `mountpoint_missing`, refuses what bwrap could not safely mount on, and drops what may go.
 */
int target_check_all(struct sources *sources, struct error *error);
