/* Finds the changes whose paths in the workspace no longer match their baselines. */
#pragma once

#include "launcher/draft/changes.h"

/* `change->before` is what the workspace has now. */
enum conflict conflict_find(int workspace, const struct changes *changes,
			    const struct change *change);
/* The conflict that errno stands for, after a failed read in the workspace. */
enum conflict conflict_of_failed_read(void);
/* As conflict_find(), for an old version that lies at `path` below `root`, read afresh. */
enum conflict conflict_recheck(int root, const char *path, const struct changes *changes,
			       const struct change *change);
/* The rest of a sentence that starts with the path. */
const char *conflict_text(enum conflict conflict);
/* Whether the user can overrule it with a flag. */
bool conflict_is_doubt(enum conflict conflict);
/* Whether the workspace's file may be one that the command was never shown. */
bool conflict_is_unseen(const struct change *change);
