/* The layers of an overlay; a draft's are fitted to the mounts that go on top of it. */
#pragma once

#include "launcher/mount/plan.h"
#include "launcher/tree/scratch.h"

/* No draft when zeroed. */
struct overlay {
	const char *upper; /* host paths, borrowed */
	const char *work;
	/* The lowest layer holds missing mount points, which would else count as changes. */
	struct scratch mountpoints;
};

/* Refuses a source that has another file system mounted below it. */
int overlay_check_lower(const struct source *source, struct error *error);
/*
 * Where earlier runs removed or replaced a path, drops the steps that have lost their purpose, and
 * refuses the others.
 */
int overlay_fit(const struct overlay *overlay, struct plan *plan, struct error *error);
/* Makes `mountpoints`, if any is missing. */
int overlay_make_mountpoints(struct overlay *overlay, const struct plan *plan, struct error *error);
void overlay_cleanup(struct overlay *overlay);
