/* [workspace] writable: opens up a path that lies in a read-only directory. */
#pragma once

#include "launcher/mount/sources.h"

/* Whether a rule of `writable` has the standing to lift one of `read-only`. */
bool writable_outranks(struct provenance writable, struct provenance read_only);

/*
 * Mounts the host's `path`, in the workspace, on itself, if all that keeps it from being written
 * can be lifted: that is, protections from `first_liftable` on. One that is missing will be made as
 * a directory, by mountpoints_make().
 */
int writable_open_up(struct sources *sources, const char *path, const struct rule *rule,
		     size_t first_liftable, struct error *error);
