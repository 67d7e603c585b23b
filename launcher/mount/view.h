/* What the sandbox will find at a path: the plan, joined with the host's files as they are now. */
#pragma once

#include "launcher/mount/plan.h"

enum view_state {
	VIEW_ABSENT,
	VIEW_HIDDEN,
	VIEW_READ_ONLY,
	VIEW_READ_WRITE,
	VIEW_TEMPORARY
};

struct view {
	enum view_state state;
	/* For an absent path: what it would be if the command made it. Else `state`. */
	enum view_state if_made;
	char *path;                /* inside, after symlinks */
	const struct mount_op *op; /* that decides, or NULL for the sandbox's own root */
};

/* A relative `path` starts where the command does. */
void view_look(const struct plan *plan, const char *path, struct view *view);
const char *view_state_name(enum view_state state);
void view_cleanup(struct view *view);
