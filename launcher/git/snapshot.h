/*
 * A draft shows the host's files as they change. In a git directory that would pair the draft's
 * index with the host's later commits, and lose objects to the host's gc. So a layer between the
 * two holds git's state as of one moment. Configuration, hooks and all else still show through.
 */
#pragma once

#include "launcher/git/git.h"

#define GIT_SNAPSHOT_LAYER "snapshot"

/*
 * For `tree`, the source of an overlay. `layers` is the directory that has its `upper`, and gets
 * the layer. The state follows the host's from run to run, until git has written in the draft.
 * Objects are added in any case.
 */
int git_snapshot_update(const struct git *git, const struct sources *sources,
			const struct source *tree, const char *layers, struct error *error);
