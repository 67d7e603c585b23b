#include "launcher/draft/conflict.h"

#include "base/fd.h"
#include "base/path.h"

/* A directory may go only if each name in it goes by a change of its own. */
static enum conflict check_emptied(int root, const char *path, const struct changes *changes,
				   const struct change *change)
{
	if (change->before.type != NODE_DIRECTORY || change->after.type == NODE_DIRECTORY)
		return CONFLICT_NONE;

	AUTO(fd) int directory = fd_open(root, path, O_PATH | O_DIRECTORY);
	AUTO(strings) struct strings names = { 0 };

	if (directory < 0 || fd_list(directory, &names) < 0)
		return CONFLICT_UNREADABLE;
	VEC_EACH (name, &names) {
		AUTO(string) char *child = path_join(change->path, *name);

		if (!changes_find(changes, child))
			return CONFLICT_NOT_EMPTY;
	}
	return CONFLICT_NONE;
}

static bool has_parent(int workspace, const struct changes *changes, const struct change *change)
{
	AUTO(string) char *parent = path_parent(change->path);
	struct node node;

	return change->before.type != NODE_ABSENT || changes_find(changes, parent) ||
	       (node_stat(workspace, parent, &node) == 0 && node.type == NODE_DIRECTORY);
}

enum conflict conflict_find(int workspace, const struct changes *changes,
			    const struct change *change)
{
	if (!node_same(&change->before, &change->entry->baseline))
		return CONFLICT_CHANGED;
	if (!has_parent(workspace, changes, change))
		return CONFLICT_NO_PARENT;
	if (change->entry->unsure)
		return change->before.type == NODE_ABSENT ? CONFLICT_MAYBE_REMOVED
							  : CONFLICT_UNSURE;
	return check_emptied(workspace, change->path, changes, change);
}

enum conflict conflict_of_failed_read(void)
{
	return errno == ESTALE ? CONFLICT_CHANGED : CONFLICT_UNREADABLE;
}

enum conflict conflict_recheck(int root, const char *path, const struct changes *changes,
			       const struct change *change)
{
	struct node now;

	if (node_read(root, path, &now) < 0)
		return conflict_of_failed_read();
	if (!node_same(&now, &change->before))
		return CONFLICT_CHANGED;
	return check_emptied(root, path, changes, change);
}

const char *conflict_text(enum conflict conflict)
{
	static const char *const texts[] = {
		[CONFLICT_CHANGED] = "has changed in the workspace since the draft changed it",
		[CONFLICT_UNSURE] =
			"may have changed in the workspace during the run that changed it",
		[CONFLICT_MAYBE_REMOVED] =
			"is new in the draft, or was removed from the workspace during the run",
		[CONFLICT_UNREADABLE] = "can't be read in the workspace",
		[CONFLICT_NO_PARENT] = "is in a directory that the workspace no longer has",
		[CONFLICT_NOT_EMPTY] =
			"holds something in the workspace that the draft can't remove",
		[CONFLICT_UNDOES] =
			"goes back to before a later commit of yours, as after git stash or git reset in the draft",
		[CONFLICT_OVERLAP] = "has edits in the workspace that overlap the draft's",
		[CONFLICT_NO_BASE] =
			"can't be merged: the version that the draft started from was not kept, as the workspace's changed first",
		[CONFLICT_NOT_TEXT] =
			"has changed on both sides, and only text files of up to 16 MiB can be merged",
	};

	return texts[conflict];
}

bool conflict_is_doubt(enum conflict conflict)
{
	return conflict == CONFLICT_MAYBE_REMOVED || conflict == CONFLICT_UNDOES;
}

bool conflict_is_unseen(const struct change *change)
{
	if (!change->conflict || !node_has_content(&change->before))
		return false;
	return !change->before.hash.text[0] || !node_has_content(&change->entry->baseline) ||
	       (change->entry->unsure && change->after.type == NODE_ABSENT);
}
