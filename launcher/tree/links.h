/* Checks that the symlinks of a tree stay inside it. */
#pragma once

#include "launcher/tree/listing.h"

/* Reads a tree's symlinks. To be made the first member of a larger structure. */
struct links {
	/* The text of the link at a clean path from the top, or NULL. The caller frees it. */
	char *(*text_at)(const struct links *links, const char *path);
};

/*
 * What is wrong with the link at `path`, worded to follow "a symlink": it is absolute, loops, or
 * leaves the tree at any step, also through other links. NULL if it is fine, as a dangling link
 * inside the tree is.
 */
const char *links_find_problem(const struct links *links, const char *path);
/* Refuses the first such link of a listing, with tree-symlink. */
int links_check(const struct listing *listing, const struct place *top, struct error *error);
