/* The layers of an overlay; a draft's are fitted to the mounts that go on top of it. */
#pragma once

#include "launcher/mount/plan.h"

/* Refuses a source that has another file system mounted below it. */
int overlay_check_lower(const struct source *source, struct error *error);
/* Opens those of a draft's layers that `directory` has. `snapshot` is that one's name. */
void overlay_pin(struct draft_layers *layers, const char *directory, const char *snapshot);
/*
 * Where earlier runs removed or replaced a path in a draft, lists the targets that have lost their
 * purpose, and refuses the others.
 */
int overlay_fit(const struct plan *plan, struct strings *omitted, struct error *error);
/* Makes in `layer` the mount points that `tree` lacks. Returns the one that failed, with errno. */
const struct mount_op *overlay_fill(int layer, const struct plan *plan, const struct source *tree);
/* Makes the layer `mountpoints` of a draft, if any is missing. */
int overlay_make_mountpoints(struct source *tree, const struct plan *plan, struct error *error);
