/* Reads the names in git's index. It is hostile input, and only ever decides a warning. */
#pragma once

#include "launcher/git/layout.h"

/* Adds to `tracked` each of `paths`, relative to the work tree, that is or holds a tracked file. */
void git_index_find(const struct git_directory *directory, const struct strings *paths,
		    struct strings *tracked);
