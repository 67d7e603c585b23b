#include "launcher/draft/stage.h"

#include <linux/limits.h>
#include <string.h>
#include <sys/xattr.h>
#include <unistd.h>

#include "base/fd.h"
#include "base/path.h"
#include "base/text.h"
#include "launcher/draft/step.h"

static int keep_attributes(int old, int file, const char *prefix)
{
	char names[XATTR_LIST_MAX];
	char value[XATTR_SIZE_MAX];
	ssize_t length = flistxattr(old, names, sizeof(names));

	for (const char *name = names; name - names < length; name += strlen(name) + 1) {
		if (!text_starts_with(name, prefix))
			continue;

		ssize_t size = fgetxattr(old, name, value, sizeof(value));

		if (size < 0 || fsetxattr(file, name, value, (size_t)size, 0) < 0)
			return -1;
	}
	return length < 0 && errno != ENOTSUP ? -1 : 0;
}

/* A file stays its owner's when root applies, and its group's where the user may say so. */
static int keep_owner(int old, int file)
{
	struct stat status;

	if (fstat(old, &status) < 0)
		return -1;
	if (fchown(file, geteuid() == 0 ? status.st_uid : (uid_t)-1, status.st_gid) < 0)
		return errno == EPERM || errno == EINVAL ? 0 : -1;
	return 0;
}

static int inherit(int workspace, const struct change *change, int file)
{
	if (change->before.type != NODE_FILE)
		return 0;

	AUTO(fd) int old = fd_open_file(workspace, change->path);

	if (old < 0)
		return errno == EINVAL ? node_stale() : -1;
	/* Without the ACL, its mask would become the group's rights. It may forbid the others. */
	if (keep_attributes(old, file, "user.") < 0 ||
	    keep_attributes(old, file, "system.posix_acl_access") < 0)
		return -1;
	return keep_owner(old, file);
}

static int make_file(const struct draft *draft, const struct changes *changes,
		     const struct change *change, int parent, const char *name, bool sync)
{
	AUTO(fd) int file = fd_create(parent, name, O_WRONLY, 0600);

	if (file < 0 || changes_write_after(draft, changes, change, file) < 0 ||
	    inherit(draft->workspace, change, file) < 0 || fchmod(file, change->after.mode) < 0)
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

static int make_node(const struct draft *draft, const struct changes *changes,
		     const struct change *change, int root, const char *path)
{
	bool sync = !step_syncs_at_once(changes->list.count);
	AUTO(fd) int parent = step_open_parent(root, path);
	const char *name = path_name(path);

	if (parent < 0)
		return -1;

	int result = change->after.type == NODE_FILE
			     ? make_file(draft, changes, change, parent, name, sync)
		     : change->after.type == NODE_LINK ? make_link(draft, change, parent, name)
						       : make_directory(change, parent, name);

	return result == 0 && sync ? step_sync(parent, false) : result;
}

int stage_swap(const struct draft *draft, const struct changes *changes,
	       const struct journal *journal, struct swap *swap, struct error *error)
{
	const struct change *end = changes->list.items + changes->list.count;
	AUTO(fd) int parent = step_open_parent(draft->workspace, swap->path);
	AUTO(string) char *temporary = journal_temporary_name(journal, swap);
	struct stat status;

	if (parent < 0)
		return step_fault("reach", swap->path, error);
	for (const struct change *change = changes_find(changes, swap->path);
	     change < end && path_within(change->path, swap->path); change++) {
		AUTO(string)
		char *path = path_join(temporary, path_below(change->path, swap->path));

		if (change->after.type != NODE_ABSENT &&
		    make_node(draft, changes, change, parent, path) < 0)
			return step_fault("write", change->path, error);
	}
	if (fstatat(parent, temporary, &status, AT_SYMLINK_NOFOLLOW) < 0 ||
	    node_stamp(parent, temporary, &swap->stamp) < 0)
		return step_fault("write", swap->path, error);
	swap->inode = status.st_ino;
	return 0;
}
