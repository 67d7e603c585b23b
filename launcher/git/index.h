/* Reads names and IDs in git's index. It is hostile input, and its stat data is never read. */
#pragma once

#include "launcher/git/object.h"

struct git_entry {
	char *path;
	struct git_id id; /* zeros for a directory */
	uint32_t position;
	bool is_directory;
	bool is_unmerged;
};

/* Empty when zeroed. */
struct git_entries {
	VEC(struct git_entry) list;
};

/*
 * Adds each of `paths`, relative to the work tree, that is or holds a tracked file. Takes over
 * `index`, which may be -1. Returns false if it could not be read far enough to tell.
 */
bool git_index_find(int index, size_t id_bytes, const struct strings *paths,
		    struct git_entries *tracked);
/* Adds the paths of up to `most` submodules, and returns whether that is all. Takes `index` too. */
bool git_index_list_gitlinks(int index, size_t id_bytes, size_t most, struct strings *paths);
/*
 * Of a split index: its extension "link", and the entries with no path. Takes `index` too, and
 * returns false if that is damaged.
 */
bool git_index_read_link(int index, size_t id_bytes, struct buffer *link,
			 struct git_entries *replacements);
void git_entries_sort(struct git_entries *entries);
/* In a sorted list; or NULL. */
const struct git_entry *git_entries_find(const struct git_entries *entries, const char *path);
void git_entries_cleanup(struct git_entries *entries);
