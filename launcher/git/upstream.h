/* The one thing that comes back from a private config: the upstream of a branch that had none. */
#pragma once

#include "launcher/git/config-diff.h"

/*
 * Adds to `upstreams` the settings among `changes` that may be added to the `real` configuration.
 * `at_launch` has the remotes that the user knows of.
 */
void git_upstream_select(const struct git_changes *changes, const struct git_config *at_launch,
			 const struct git_config *real, struct git_config *upstreams);
/* Appends those to the config in `repository`, and settles their changes. Else leaves both alone.
 */
void git_upstream_merge(const char *repository, const struct git_config *at_launch,
			struct git_changes *changes);
