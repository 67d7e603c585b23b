/* What differs between two configurations, key by key. */
#pragma once

#include "launcher/git/config.h"

struct git_change {
	char *key;
	struct strings before;
	struct strings after;
};

/* Sorted by key. Empty when zeroed. */
struct git_changes {
	VEC(struct git_change) list;
};

void git_changes_find(struct git_changes *changes, const struct git_config *before,
		      const struct git_config *after);
/* The change of that key, or NULL. */
struct git_change *git_changes_get(const struct git_changes *changes, const char *key);
/* Takes the change for made, so that no command is given for it. */
void git_change_settle(struct git_change *change);
/* Appends the text of `config` with the changes made. */
void git_changes_print(struct buffer *text, const struct git_changes *changes,
		       const struct git_config *config);
/* Adds the arguments of each git command that it takes to make the changes, quoted for a shell. */
void git_changes_to_commands(struct git_changes *changes, struct strings *commands);
void git_changes_cleanup(struct git_changes *changes);
