/*
 * A draft shows the host's files as they change. In a git directory that would pair the draft's
 * index with the host's later commits, and lose objects to the host's gc. So a layer between the
 * two holds git's state as of one moment. Configuration, hooks and all else still show through.
 */
#pragma once

#include "launcher/git/git.h"

#define GIT_SNAPSHOT_LAYER "snapshot"

struct git_snapshot_draft {
	const char *layers; /* the directory that has the overlay's `upper`, and gets the layer */
	/* Whether it covers files that the host has edited. Asked only once the host has moved. */
	bool (*hides_edits)(const void *context);
	const void *context;
};

/*
 * For `tree`, the source of an overlay. The state follows the host's from run to run, until git has
 * written in the draft. It also waits while the draft hides edits: on top of the host's commit of
 * those, a commit in the draft would undo them. Objects are added in any case.
 */
int git_snapshot_update(const struct git *git, const struct sources *sources,
			const struct source *tree, const struct git_snapshot_draft *draft,
			struct error *error);
