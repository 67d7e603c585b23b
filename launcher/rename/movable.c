#include "launcher/rename/movable.h"

#include <inttypes.h>
#include <linux/limits.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/random.h>
#include <sys/xattr.h>
#include <unistd.h>

#include "base/text.h"
#include "launcher/tree/walk.h"

enum {
	MAX_ROUNDS = 8 /* of moving entries, while another process goes on adding some */
};

static const char *const acls[] = { "system.posix_acl_access", "system.posix_acl_default" };

/* A new directory beside another. No signal is delivered while there is one. */
struct sibling {
	int parent;
	char *name; /* NULL once it is gone */
	int fd;
	sigset_t mask;
};

static int sibling_make(struct sibling *sibling, int parent)
{
	uint64_t number;
	sigset_t all;

	*sibling = (struct sibling){ .parent = parent, .fd = -1 };
	sigfillset(&all);
	sigprocmask(SIG_BLOCK, &all, &sibling->mask);
	if (getrandom(&number, sizeof(number), 0) < 0)
		return -1;

	AUTO(string) char *name = xasprintf(".pinwrap-rename-%016" PRIx64, number);

	if (mkdirat(parent, name, S_IRWXU) < 0)
		return -1;
	sibling->name = STEAL(name);
	sibling->fd = fd_open(parent, sibling->name, O_RDONLY | O_DIRECTORY);
	return sibling->fd < 0 ? -1 : 0;
}

/* It stays if anything is in it. */
static void sibling_cleanup(struct sibling *sibling)
{
	int saved = errno;

	if (sibling->name)
		unlinkat(sibling->parent, sibling->name, AT_REMOVEDIR);
	free(sibling->name);
	fd_cleanup(&sibling->fd);
	sigprocmask(SIG_SETMASK, &sibling->mask, NULL);
	errno = saved;
}

/* Any change copies an entry up. This one can't undo what another process does meanwhile. */
static int copy_up(int parent, const char *name, const struct stat *status)
{
	const struct timespec times[] = { status->st_atim, { .tv_nsec = UTIME_OMIT } };

	return utimensat(parent, name, times, AT_SYMLINK_NOFOLLOW);
}

/* The overlay says EXDEV before it finds that the destination is not empty, so nothing moves. */
static int probe(int parent, const char *name)
{
	AUTO(sibling) struct sibling sibling;

	if (sibling_make(&sibling, parent) < 0 || mkdirat(sibling.fd, "full", 0) < 0)
		return -1;

	int failure = renameat(parent, name, parent, sibling.name) < 0 ? errno : 0;

	/* Another process has emptied the sibling. */
	if (!failure)
		return renameat2(parent, sibling.name, parent, name, RENAME_NOREPLACE) < 0 ? -1 : 1;
	unlinkat(sibling.fd, "full", AT_REMOVEDIR);
	return failure != EXDEV;
}

static int is_movable(int parent, const char *name)
{
	struct stat status;

	/* A directory of two layers has one link. So has each on Btrfs. */
	if (fstatat(parent, name, &status, AT_SYMLINK_NOFOLLOW) == 0 &&
	    copy_up(parent, name, &status) == 0 &&
	    fstatat(parent, name, &status, AT_SYMLINK_NOFOLLOW) == 0 && status.st_nlink > 1)
		return 1;
	return probe(parent, name);
}

int movable_test(int parent, const char *name, const char *shown, struct error *error)
{
	int movable = is_movable(parent, name);

	return movable < 0 ? error_errno(error, ERROR_IO, "can't write beside %s", shown) : movable;
}

static uint64_t mount_of(int parent, const char *name)
{
	const int flags = AT_SYMLINK_NOFOLLOW | AT_EMPTY_PATH | AT_STATX_DONT_SYNC;
	struct statx status;

	return statx(parent, name, flags, STATX_MNT_ID, &status) < 0 ? 0 : status.stx_mnt_id;
}

/* Renaming a mount point from another namespace would move or drop a protection. */
static int check_one_mount(int parent, const char *name, const char *shown, struct error *error)
{
	AUTO(walk) struct walk walk = walk_start(parent, name, shown, WALK_ONE_MOUNT);
	uint64_t own = mount_of(parent, "");
	int more;

	while ((more = walk_next(&walk, error)) > 0) {
		uint64_t mount = walk.leaving ? own : mount_of(walk.parent, walk.name);

		if (mount == 0)
			return walk_fail(&walk, "read", error);
		if (mount != own) {
			AUTO(string) char *path = walk_shown(&walk);

			return error_set(error, ERROR_IO, "%s is protected or mounted", path);
		}
		if (walk.type == S_IFDIR && !walk.leaving && walk_enter(&walk, error) < 0)
			return -1;
	}
	return more;
}

static int fail_to_copy(const struct walk *walk, struct error *error)
{
	AUTO(string) char *path = walk_shown(walk);

	/* The sandbox has no number for them. */
	if (errno == EOVERFLOW || errno == EPERM)
		return error_set(error, ERROR_IO, "%s is a device, or has another user or group",
				 path);
	return walk_fail(walk, "copy", error);
}

/* All that takes room or time is done here, before any entry leaves its place. */
static int copy_all_up(int parent, const char *name, const char *shown, struct error *error)
{
	AUTO(walk) struct walk walk = walk_start(parent, name, shown, WALK_ONE_MOUNT | WALK_STAT);
	int more;

	while ((more = walk_next(&walk, error)) > 0) {
		if (walk.leaving)
			continue;
		if (copy_up(walk.parent, walk.name, &walk.status) < 0)
			return fail_to_copy(&walk, error);
		if (walk.type == S_IFDIR && walk_enter(&walk, error) < 0)
			return -1;
	}
	return more;
}

static bool is_copied(const char *attribute)
{
	return text_starts_with(attribute, "user.") || strcmp(attribute, acls[0]) == 0 ||
	       strcmp(attribute, acls[1]) == 0;
}

static int copy_attributes(int from, int to)
{
	AUTO(string) char *names = xreallocarray(NULL, XATTR_LIST_MAX, 1);
	AUTO(string) char *value = xreallocarray(NULL, XATTR_SIZE_MAX, 1);
	ssize_t length = flistxattr(from, names, XATTR_LIST_MAX);

	/* Those that it has inherited. */
	for (size_t i = 0; i < ARRAY_SIZE(acls); i++)
		if (fgetxattr(to, acls[i], NULL, 0) > 0 && fremovexattr(to, acls[i]) < 0)
			return -1;
	for (const char *name = names; name - names < length; name += strlen(name) + 1) {
		if (!is_copied(name))
			continue;

		ssize_t size = fgetxattr(from, name, value, XATTR_SIZE_MAX);

		if (size < 0 || fsetxattr(to, name, value, (size_t)size, 0) < 0)
			return -1;
	}
	return length < 0 ? -1 : 0;
}

/* Replaces nothing. To bring back all that can be, it may go on after a failure. */
static int move_entries(int from, int to, bool goes_on)
{
	AUTO(strings) struct strings names = { 0 };
	int result = fd_list(from, &names);

	VEC_EACH (name, &names)
		if ((result == 0 || goes_on) &&
		    renameat2(from, *name, to, *name, RENAME_NOREPLACE) < 0 && errno != ENOENT)
			result = -1;
	return result;
}

static int take_place(struct sibling *sibling, int old, const char *name, const struct stat *status)
{
	const struct timespec times[] = { status->st_atim, status->st_mtim };

	if (copy_attributes(old, sibling->fd) < 0)
		return -1;
	for (int round = 0; round < MAX_ROUNDS; round++) {
		if (move_entries(old, sibling->fd, false) < 0 ||
		    fchmod(sibling->fd, status->st_mode & ALLPERMS) < 0 ||
		    futimens(sibling->fd, times) < 0)
			return -1;
		if (renameat(sibling->parent, sibling->name, sibling->parent, name) == 0) {
			free(STEAL(sibling->name));
			return 0;
		}
		if (errno != ENOTEMPTY)
			break;
	}
	return -1;
}

/* Puts a new directory in the place of the walk's present one, whose entries are all movable. */
static int rebuild(const struct walk *walk, const struct stat *status, struct error *error)
{
	AUTO(fd) int old = fd_open(walk->parent, walk->name, O_RDONLY | O_DIRECTORY);

	if (old < 0)
		return walk_fail(walk, "read", error);

	AUTO(sibling) struct sibling sibling;

	if (sibling_make(&sibling, walk->parent) < 0)
		return walk_fail(walk, "copy", error);
	if (take_place(&sibling, old, walk->name, status) == 0)
		return 0;
	walk_fail(walk, "move the entries of", error);
	if (move_entries(sibling.fd, old, true) == 0)
		return -1;
	/* No signal may keep this from being told. */
	sigfillset(&sibling.mask);
	return error_set(error, ERROR_IO, "some of them are now beside it, in %s", sibling.name);
}

/* Of each directory that the walk is in, from before a sibling in it changed its times. */
struct statuses {
	VEC(struct stat) stack;
};

static void statuses_cleanup(struct statuses *statuses)
{
	free(statuses->stack.items);
}

static int visit_directory(struct walk *walk, struct statuses *statuses, struct error *error)
{
	if (walk->leaving && statuses->stack.count > 0)
		return rebuild(walk, &statuses->stack.items[--statuses->stack.count], error);

	int movable = is_movable(walk->parent, walk->name);

	if (movable != 0)
		return movable < 0 ? walk_fail(walk, "copy", error) : 0;
	if (walk_stat(walk, error) < 0)
		return -1;
	VEC_PUSH(&statuses->stack, walk->status);
	return walk_enter(walk, error);
}

static int rebuild_all(int parent, const char *name, const char *shown, struct error *error)
{
	AUTO(walk) struct walk walk = walk_start(parent, name, shown, WALK_ONE_MOUNT);
	AUTO(statuses) struct statuses statuses = { 0 };
	int more;

	while ((more = walk_next(&walk, error)) > 0)
		if (walk.type == S_IFDIR && visit_directory(&walk, &statuses, error) < 0)
			return -1;
	return more;
}

int movable_make(int parent, const char *name, const char *shown, struct error *error)
{
	if (check_one_mount(parent, name, shown, error) < 0 ||
	    copy_all_up(parent, name, shown, error) < 0)
		return -1;
	return rebuild_all(parent, name, shown, error);
}
