/* The layers of an overlay; a draft's are fitted to the mounts that go on top of it. */
#pragma once

#include "launcher/mount/plan.h"
#include "launcher/tree/scratch.h"

struct layer_directory {
	const char *path; /* borrowed */
	int fd;           /* -1 for a draft that is only planned */
};

/* No draft when zeroed. */
struct overlay {
	struct layer_directory upper;
	struct layer_directory work;
	/* The lowest layer holds missing mount points, which would else count as changes. */
	struct scratch mountpoints;
};

/* Refuses a source that has another file system mounted below it. */
int overlay_check_lower(const struct source *source, struct error *error);
void overlay_pin(struct overlay *overlay, const char *upper, const char *work);
/*
 * Where earlier runs removed or replaced a path, lists the targets that have lost their purpose,
 * and refuses the others.
 */
int overlay_fit(const struct overlay *overlay, const struct plan *plan, struct strings *omitted,
		struct error *error);
/* Makes in `layer` the mount points that `tree` lacks. Returns the one that failed, with errno. */
const struct mount_op *overlay_fill(int layer, const struct plan *plan, const struct source *tree);
/* Makes `mountpoints`, if any is missing. */
int overlay_make_mountpoints(struct overlay *overlay, const struct plan *plan, struct error *error);
void overlay_cleanup(struct overlay *overlay);
