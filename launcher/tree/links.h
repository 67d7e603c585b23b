/* Where the links of a tree lead. */
#pragma once

#include "launcher/tree/listing.h"

/* A tree, as far as links go. To be made the first member of a larger structure. */
struct links {
	/* The text of the link at a clean path from the top, or NULL. The caller frees it. */
	char *(*text_at)(const struct links *links, const char *path);
};

/*
 * Says, as in "a symlink loops", that the link at `path` is absolute, loops, or leaves the tree at
 * any step, also by way of other links. Else NULL: one that leads to nothing inside is fine.
 */
const char *links_find_problem(const struct links *links, const char *path);
/* Refuses the first such link of a listing, with tree-symlink. */
int links_check(const struct listing *listing, const struct place *top, struct error *error);
