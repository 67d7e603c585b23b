#include "launcher/draft/stage.h"

#include <unistd.h>

#include "base/fd.h"
#include "base/path.h"
#include "launcher/draft/step.h"

enum {
	MOST_SINGLE_SYNCS = 100
};

bool stage_syncs_at_once(const struct changes *changes)
{
	return changes->list.count > MOST_SINGLE_SYNCS;
}

/* A file stays its owner's when root applies, and its group's where the user may say so. */
static int keep_owner(int workspace, const struct change *change, int file)
{
	AUTO(fd) int old = -1;
	struct stat status;

	if (change->before.type != NODE_FILE)
		return 0;
	old = fd_open(workspace, change->path, O_PATH | O_NOFOLLOW);
	if (old < 0 || fstat(old, &status) < 0)
		return -1;
	if (fchown(file, geteuid() == 0 ? status.st_uid : (uid_t)-1, status.st_gid) < 0)
		return errno == EPERM || errno == EINVAL ? 0 : -1;
	return 0;
}

static int make_file(const struct draft *draft, const struct change *change, int parent,
		     const char *name, bool sync)
{
	AUTO(fd) int file = fd_create(parent, name, O_WRONLY, 0600);

	if (file < 0 || node_copy(draft->upper, change->path, &change->after, file) < 0 ||
	    keep_owner(draft->workspace, change, file) < 0 || fchmod(file, change->after.mode) < 0)
		return -1;
	return sync ? fsync(file) : 0;
}

static int make_link(const struct draft *draft, const struct change *change, int parent,
		     const char *name)
{
	AUTO(string) char *text = node_link_text(draft->upper, change->path, &change->after);

	return text ? symlinkat(text, parent, name) : -1;
}

static int make_directory(const struct change *change, int parent, const char *name)
{
	AUTO(fd) int directory = -1;

	if (mkdirat(parent, name, 0700) < 0)
		return -1;
	directory = fd_open(parent, name, O_PATH | O_DIRECTORY);
	return directory < 0 ? -1 : step_chmod(directory, change->after.mode | S_IRWXU);
}

static int make_node(const struct draft *draft, const struct change *change, int root,
		     const char *path, bool sync)
{
	AUTO(fd) int parent = step_open_parent(root, path);
	const char *name = path_name(path);

	if (parent < 0)
		return -1;

	int result = change->after.type == NODE_FILE ? make_file(draft, change, parent, name, sync)
		     : change->after.type == NODE_LINK ? make_link(draft, change, parent, name)
						       : make_directory(change, parent, name);

	return result == 0 && sync ? step_sync(parent, false) : result;
}

int stage_swap(const struct draft *draft, const struct changes *changes,
	       const struct journal *journal, struct swap *swap, struct error *error)
{
	const struct change *end = changes->list.items + changes->list.count;
	AUTO(fd) int parent = step_open_parent(draft->workspace, swap->path);
	AUTO(string) char *spare = journal_spare(journal, swap);
	struct stat status;

	if (parent < 0)
		return step_fault("reach", swap->path, error);
	for (const struct change *change = changes_find(changes, swap->path);
	     change < end && path_within(change->path, swap->path); change++) {
		AUTO(string) char *path = path_join(spare, path_below(change->path, swap->path));

		if (change->after.type != NODE_ABSENT &&
		    make_node(draft, change, parent, path, !stage_syncs_at_once(changes)) < 0)
			return step_fault("write", change->path, error);
	}
	if (fstatat(parent, spare, &status, AT_SYMLINK_NOFOLLOW) < 0 ||
	    node_stamp(parent, spare, &swap->stamp) < 0)
		return step_fault("write", swap->path, error);
	swap->inode = status.st_ino;
	return 0;
}
