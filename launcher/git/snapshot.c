#include "launcher/git/snapshot.h"

#include <string.h>
#include <sys/xattr.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/fd.h"
#include "base/path.h"
#include "base/signals.h"
#include "base/text.h"
#include "launcher/git/checkout.h"
#include "launcher/git/copy.h"
#include "launcher/tree/hash.h"
#include "launcher/tree/remove.h"
#include "launcher/tree/walk.h"

enum {
	MAX_TRIES = 30
};

static const char stamp_file[] = GIT_SNAPSHOT_LAYER ".stamp";
static const char opaque_mark[] = "user.overlay.opaque";
static const uint64_t pause_between_tries = 10 * MILLISECOND;

/* All that says where a work tree stands, or what git is in the middle of there. */
static const char *const state[] = {
	"HEAD",
	"index",
	"refs",
	"packed-refs",
	"reftable",
	"logs",
	"shallow",
	"ORIG_HEAD",
	"FETCH_HEAD",
	"COMMIT_EDITMSG",
	"MERGE_HEAD",
	"MERGE_MSG",
	"MERGE_MODE",
	"MERGE_RR",
	"MERGE_AUTOSTASH",
	"AUTO_MERGE",
	"SQUASH_MSG",
	"CHERRY_PICK_HEAD",
	"REVERT_HEAD",
	"REBASE_HEAD",
	"rebase-merge",
	"rebase-apply",
	"sequencer",
	"BISECT_START",
	"BISECT_LOG",
	"BISECT_TERMS",
	"BISECT_NAMES",
	"BISECT_EXPECTED_REV",
	"BISECT_ANCESTORS_OK",
};
/* The host's git makes these while it works. They would stop the draft's. */
static const char *const transient[] = { "packed-refs.new", "gc.pid", "gc.pid.lock", "gc.log" };

struct snapshot {
	int host; /* the top of the tree */
	int layers;
	struct strings directories; /* git's, from that top */
	struct strings others; /* of worktrees elsewhere, of which the sandbox gets a copy anyway */
};

static void snapshot_cleanup(struct snapshot *snapshot)
{
	fd_cleanup(&snapshot->layers);
	strings_cleanup(&snapshot->directories);
	strings_cleanup(&snapshot->others);
}

static bool exists(int directory, const char *path)
{
	return faccessat(directory, path, F_OK, AT_SYMLINK_NOFOLLOW) == 0;
}

static void add_stamps(int directory, const char *name, struct buffer *text)
{
	AUTO(walk) struct walk walk = walk_start(directory, name, name, WALK_STAT);
	AUTO(error) struct error changed = { 0 };
	int more;

	while ((more = walk_next(&walk, &changed)) != 0) {
		if (more < 0 || walk.leaving)
			continue;
		if (walk.type == S_IFDIR)
			walk_enter(&walk, &changed);
		else
			buffer_printf(text, "%s/%s %ju %ju\n", name, walk.path,
				      (uintmax_t)walk.status.st_ino,
				      (uintmax_t)clock_nanoseconds(walk.status.st_ctim));
	}
}

/* Moves with every change of the host's state. Sets `is_locked` if one is under way. */
static struct hash_hex stamp_of_host(const struct snapshot *snapshot, bool *is_locked)
{
	AUTO(buffer) struct buffer text = { 0 };

	*is_locked = false;
	VEC_EACH (path, &snapshot->directories) {
		AUTO(fd) int directory = fd_open(snapshot->host, *path, O_PATH | O_DIRECTORY);

		buffer_printf(&text, "%s\n", *path);
		*is_locked |= exists(directory, "index.lock");
		for (size_t i = 0; i < ARRAY_SIZE(state); i++)
			if (exists(directory, state[i]))
				add_stamps(directory, state[i], &text);
	}
	VEC_EACH (path, &snapshot->others) {
		AUTO(fd) int directory = fd_open(snapshot->host, *path, O_PATH | O_DIRECTORY);

		add_stamps(directory, "HEAD", &text);
	}

	struct hash hash = hash_bytes(text.data, text.length);

	return hash_hex(&hash);
}

static bool is_written_in_draft(const struct snapshot *snapshot)
{
	VEC_EACH (path, &snapshot->directories) {
		AUTO(string) char *upper = xasprintf("upper/%s", *path);
		AUTO(fd) int directory = fd_open(snapshot->layers, upper, O_PATH | O_DIRECTORY);

		if (directory < 0 && errno != ENOENT)
			return true;
		for (size_t i = 0; directory >= 0 && i < ARRAY_SIZE(state); i++)
			if (exists(directory, state[i]))
				return true;
	}
	return false;
}

/* The host may remove anything meanwhile, which the stamp then shows. */
static int copy_state(int from, int to, const char *name)
{
	AUTO(walk) struct walk walk = walk_start(from, name, name, 0);
	AUTO(error) struct error changed = { 0 };
	uint64_t budget = UINT64_MAX;
	int more;

	while ((more = walk_next(&walk, &changed)) != 0) {
		if (more < 0 || walk.leaving || text_ends_with(walk.name, ".lock"))
			continue;

		AUTO(string) char *path = path_join(name, walk.path);
		AUTO(string) char *above = walk.type == S_IFDIR ? xstrdup(path) : path_parent(path);
		AUTO(fd) int directory = fd_make_directories(to, above, 0777);

		if (directory < 0 ||
		    (walk.type == S_IFREG &&
		     git_copy_file(walk.parent, directory, walk.name, &budget) < 0) ||
		    (walk.type == S_IFDIR && walk.depth == 0 &&
		     fsetxattr(directory, opaque_mark, "y", 1, 0) < 0))
			return -1;
		if (walk.type == S_IFDIR)
			walk_enter(&walk, &changed);
	}
	return 0;
}

/* A whiteout, unless the name is there. */
static int cover(int directory, const char *name)
{
	return mknodat(directory, name, S_IFCHR, 0) < 0 && errno != EEXIST ? -1 : 0;
}

/* A link at the place of a part of the state is left to show through. */
static int take_state(int from, int to)
{
	for (size_t i = 0; i < ARRAY_SIZE(state); i++) {
		AUTO(error) struct error error = { 0 };
		AUTO(string) char *lock = xasprintf("%s.lock", state[i]);
		AUTO(string) char *link = fd_read_link(from, state[i]);

		if (tree_remove(to, state[i], &error) < 0 || cover(to, lock) < 0 ||
		    (!link && (copy_state(from, to, state[i]) < 0 || cover(to, state[i]) < 0)))
			return -1;
	}
	for (size_t i = 0; i < ARRAY_SIZE(transient); i++)
		if (cover(to, transient[i]) < 0)
			return -1;
	return 0;
}

/* What can't be linked, as on another file system, is copied. */
struct keeping {
	int from;
	int to;
	uint64_t budget;
	bool is_whole;
};

/* The files of `path` whose names start so. Git never rewrites them, so a hard link does. */
static int keep_files(struct keeping *keeping, const char *path, const char *prefix)
{
	AUTO(fd) int source = fd_open(keeping->from, path, O_PATH | O_DIRECTORY);
	AUTO(strings) struct strings names = { 0 };

	if (source < 0 || fd_list(source, &names) < 0) {
		keeping->is_whole &= errno == ENOENT;
		return 0;
	}

	AUTO(fd) int target = fd_make_directories(keeping->to, path, 0777);

	VEC_EACH (name, &names) {
		if (!text_starts_with(*name, prefix) || strstr(*name, "tmp") ||
		    text_starts_with(*name, "multi-pack-index") ||
		    linkat(source, *name, target, *name, 0) == 0 || exists(target, *name) ||
		    git_copy_file(source, target, *name, &keeping->budget) >= 0)
			continue;
		if (errno != EFBIG)
			return -1;
		keeping->is_whole = false;
	}
	return 0;
}

/*
 * Packs come last, and twice: an object that the host moves meanwhile is in a new one before it
 * leaves its old place. An overlay can't list a directory that the host's gc has removed, so the
 * host's objects show through only if some could not be kept.
 */
static int keep_objects(int from, int to)
{
	struct keeping keeping = { from, to, 4 * GIT_COPY_BUDGET, true };
	AUTO(fd) int info = fd_open(from, "objects/info", O_PATH | O_DIRECTORY);

	if (keep_files(&keeping, ".", "sharedindex.") < 0)
		return -1;
	if (!exists(from, "objects"))
		return 0;
	for (unsigned byte = 0; byte <= UINT8_MAX; byte++) {
		AUTO(string) char *path = xasprintf("objects/%02x", byte);

		if (keep_files(&keeping, path, "") < 0)
			return -1;
	}
	for (int pass = 0; pass < 2; pass++)
		if (keep_files(&keeping, "objects/pack", "") < 0)
			return -1;

	AUTO(fd) int objects = fd_make_directories(to, "objects", 0777);
	AUTO(fd) int own_info = fd_make_directories(objects, "info", 0777);

	if (own_info < 0 || (info >= 0 && git_copy_file(info, own_info, "alternates",
							&(uint64_t){ GIT_COPY_BUDGET }) < 0))
		return -1;
	return fsetxattr(objects, opaque_mark, keeping.is_whole ? "y" : "n", 1, 0);
}

static int take_all(const struct snapshot *snapshot, int (*take)(int from, int to))
{
	VEC_EACH (path, &snapshot->directories) {
		AUTO(string) char *copy = path_join(GIT_SNAPSHOT_LAYER, *path);
		AUTO(fd) int from = fd_open(snapshot->host, *path, O_PATH | O_DIRECTORY);
		AUTO(fd) int to = from < 0 ? -1 : fd_make_directories(snapshot->layers, copy, 0777);

		if (to < 0 || take(from, to) < 0)
			return -1;
	}
	return 0;
}

/* "git commit -a" moves the branch before the index. A lock that lasts is an editor's, or stale. */
static int take_steady_state(const struct snapshot *snapshot, struct hash_hex *stamp)
{
	if (unlinkat(snapshot->layers, stamp_file, 0) < 0 && errno != ENOENT)
		return -1;
	for (int tries = 1; tries < 10 * MAX_TRIES; tries++) {
		bool is_locked;

		*stamp = stamp_of_host(snapshot, &is_locked);
		if (!is_locked || tries >= MAX_TRIES) {
			if (take_all(snapshot, take_state) < 0)
				return -1;
			if (strcmp(stamp->text, stamp_of_host(snapshot, &is_locked).text) == 0)
				return 0;
		}
		if (signals_wait_readable(-1, clock_now() + pause_between_tries) < 0 &&
		    errno == EINTR)
			return -1;
	}
	errno = EBUSY;
	return -1;
}

static int follow_host(const struct snapshot *snapshot, const struct git_snapshot_draft *draft)
{
	AUTO(buffer) struct buffer seen = { 0 };
	bool is_locked;
	bool has_snapshot = fd_read_file(snapshot->layers, stamp_file, HASH_HEX_LENGTH, &seen) == 0;
	struct hash_hex stamp = stamp_of_host(snapshot, &is_locked);

	if (seen.data && strcmp(seen.data, stamp.text) == 0)
		return 0;

	bool stays = has_snapshot &&
		     (is_written_in_draft(snapshot) || draft->hides_edits(draft->context));

	if ((!stays && take_steady_state(snapshot, &stamp) < 0) ||
	    take_all(snapshot, keep_objects) < 0)
		return -1;

	AUTO(fd)
	int file = openat(snapshot->layers, stamp_file, O_WRONLY | O_CREAT | O_CLOEXEC, 0600);

	return file < 0 ? -1 : fd_write_all(file, stamp.text, strlen(stamp.text));
}

/* In a work tree, a git directory by another name is a part of the draft's changes. */
static void list_directories(struct snapshot *snapshot, const struct git *git,
			     const struct sources *sources, const struct source *tree)
{
	VEC_EACH (directory, &git->layout.directories) {
		const char *path = path_below(directory->path, tree->path);
		bool is_here = directory->role == GIT_REPOSITORY ||
			       git_checkout_is_here(&git->layout, sources, directory);

		if (path && (tree != sources->workspace || path_within(path, ".git")))
			strings_add(is_here ? &snapshot->directories : &snapshot->others, path);
	}
}

int git_snapshot_update(const struct git *git, const struct sources *sources,
			const struct source *tree, const struct git_snapshot_draft *draft,
			struct error *error)
{
	AUTO(snapshot) struct snapshot snapshot = { .host = tree->fd, .layers = -1 };

	list_directories(&snapshot, git, sources, tree);
	if (snapshot.directories.count == 0 || git->mode == GIT_READ_ONLY || !source_is_live(tree))
		return 0;
	snapshot.layers = fd_open(AT_FDCWD, draft->layers, O_PATH | O_DIRECTORY);
	if (follow_host(&snapshot, draft) == 0)
		return 0;

	bool is_busy = errno == EBUSY;

	error_errno(error, ERROR_IO, "can't copy git's state from %s into the draft",
		    git->layout.common);
	return is_busy ? error_hint(error, "it keeps changing; run again once git is done there")
		       : -1;
}
