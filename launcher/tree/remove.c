#include "launcher/tree/remove.h"

#include <string.h>
#include <unistd.h>

#include "launcher/tree/fault.h"
#include "launcher/tree/walk.h"

static int remove_entry(struct walk *walk, struct error *error)
{
	if (walk->type == S_IFDIR && !walk->leaving)
		return walk_enter(walk, error);
	if (unlinkat(walk->parent, walk->name, walk->leaving ? AT_REMOVEDIR : 0) < 0 &&
	    errno != ENOENT)
		return walk_fail(walk, "remove", error);
	return 0;
}

int tree_remove(int parent, const char *name, struct error *error)
{
	AUTO(walk) struct walk walk = walk_start(parent, name, name, WALK_ONE_MOUNT | WALK_UNLOCK);
	struct stat status;
	int more;

	/* These would empty a directory that the caller did not mean. */
	if (!name[0] || strcmp(name, ".") == 0 || strcmp(name, "..") == 0)
		return error_set(error, ERROR_IO, "can't remove \"%s\"", name);
	if (fstatat(parent, name, &status, AT_SYMLINK_NOFOLLOW) < 0)
		return errno == ENOENT ? 0 : fault_errno("remove", name, error);
	while ((more = walk_next(&walk, error)) > 0)
		if (remove_entry(&walk, error) < 0)
			return -1;
	return more;
}
