/* The work trees in the workspace, the protected paths in them, and what git has stored of those.
 */
#pragma once

#include "launcher/git/index.h"
#include "launcher/git/layout.h"

/* Whether the directory is the workspace's own, or has its work tree in the workspace. */
bool git_checkout_is_here(const struct git_layout *layout, const struct sources *sources,
			  const struct git_directory *directory);
/* The host's `path` from the top of `checkout`; NULL if it is git's own, or in another checkout. */
const char *git_checkout_relative(const struct git_layout *layout, const struct sources *sources,
				  const struct git_directory *checkout, const char *path);
/* Of relative `paths`, adds those that are or hold a tracked file; false if some may be missing. */
bool git_checkout_find_tracked(const struct git_directory *checkout, const struct strings *paths,
			       struct git_entries *tracked);
/* Adds the relative paths at which the index has a submodule; false if some may be missing. */
bool git_checkout_list_gitlinks(const struct git_directory *checkout, struct strings *paths);
struct git_objects git_checkout_objects(const struct git_directory *checkout);
