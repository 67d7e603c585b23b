#include "launcher/git/worktrees.h"

#include <string.h>
#include <unistd.h>

#include "base/fd.h"
#include "base/path.h"
#include "launcher/git/checkout.h"
#include "launcher/git/copy.h"
#include "launcher/git/disk.h"
#include "launcher/git/place.h"
#include "launcher/mount/verify.h"

enum {
	MAX_NEW_RECORDS = 1000
};

/* Without its `commondir`, a record is a repository. */
static const char *const forbidden[] = { "config.worktree", "config", "hooks", "modules" };

/* Whether the launch has seen to it. A copy loses its lock when the host makes the record anew. */
static bool is_planned(const struct git_run *run, const char *record)
{
	const struct git_layout *layout = &run->git->layout;

	VEC_EACH (directory, &layout->directories) {
		if (strcmp(directory->path, record) != 0)
			continue;
		if (run->root < 0 || git_checkout_is_here(layout, run->plan->sources, directory))
			return true;

		AUTO(string) char *target = git_place_inside(run->plan->sources, record);
		AUTO(string) char *lock = path_join(record, "locked");
		AUTO(fd) int found = git_run_open(run, lock, O_PATH);

		/* Git itself locks the real record while it makes it. */
		return found >= 0 && verify_is_mounted(run->root, path_below(target, "/")) == 1;
	}
	return false;
}

static void find_records(struct git_worktrees *worktrees, const struct git_run *run,
			 const char *parent)
{
	AUTO(fd) int directory = fd_open(AT_FDCWD, parent, O_PATH | O_DIRECTORY);
	AUTO(strings) struct strings names = { 0 };

	if (directory >= 0)
		fd_list(directory, &names);
	else if (errno == ELOOP)
		strings_add(&worktrees->records,
			    parent); /* to be set aside, as a linked record is */
	for (size_t i = 0; i < names.count && worktrees->records.count <= MAX_NEW_RECORDS; i++) {
		AUTO(string) char *record = path_join(parent, names.items[i]);

		if (strings_contain(&worktrees->copied, record) || !is_planned(run, record))
			strings_take(&worktrees->records, STEAL(record));
	}
}

void git_worktrees_list(struct git_worktrees *worktrees, struct git_run *run,
			struct notify_paths *paths)
{
	strings_cleanup(&worktrees->records);
	VEC_EACH (repository, &run->git->layout.directories) {
		AUTO(string) char *parent = path_join(repository->path, "worktrees");

		if (repository->role != GIT_REPOSITORY || run->git->mode == GIT_READ_ONLY ||
		    !sources_writer(run->plan->sources, parent))
			continue;
		git_run_watch(run, paths, parent);
		find_records(worktrees, run, parent);
	}
	VEC_EACH (record, &worktrees->records) {
		AUTO(string) char *pointer = path_join(*record, "commondir");

		git_run_watch(run, paths, *record);
		git_run_watch(run, paths, pointer);
	}
}

/* Whether its work tree is on the host and points back, and git inside would miss it. */
static bool is_out_of_sight(const struct git_run *run, const char *record)
{
	AUTO(string) char *tree = git_disk_record_tree(record);
	AUTO(string) char *text = tree ? git_disk_pointer(tree, ".git") : NULL;
	AUTO(string) char *back = text ? git_disk_follow(tree, text) : NULL;

	if (!back || strcmp(back, record) != 0)
		return false;

	AUTO(string) char *dot_git = path_join(tree, ".git");
	AUTO(fd) int inside = fd_open(run->root, path_below(dot_git, "/"), O_PATH);

	return inside < 0 || !sources_writer(run->plan->sources, dot_git);
}

/* The command can make a tree in the workspace seem out of sight, as with a link for its .git. */
static bool may_be_planted(const struct git_run *run, const char *record)
{
	AUTO(string) char *tree = git_disk_record_tree(record);

	return !tree || sources_writer(run->plan->sources, tree);
}

static void copy_below(int record, int copy, const char *path, uint64_t *budget)
{
	AUTO(string) char *parent = path_parent(path);
	AUTO(fd) int from = fd_open(record, parent, O_PATH | O_DIRECTORY);
	AUTO(fd) int to = from < 0 ? -1 : fd_make_directories(copy, parent, 0755);

	if (to >= 0)
		git_copy_file(from, to, path_name(path), budget);
}

static void fill_copy(const struct git_run *run, const char *path)
{
	AUTO(fd) int record = fd_open(AT_FDCWD, path, O_PATH | O_DIRECTORY);
	AUTO(fd) int copy = git_run_open(run, path, O_PATH | O_DIRECTORY);
	AUTO(strings) struct strings tables = { 0 };
	uint64_t budget = GIT_COPY_BUDGET;

	if (record < 0 || copy < 0 || verify_is_mounted(copy, ".") != 1)
		return;

	AUTO(fd) int lock = fd_create(copy, "locked", O_WRONLY, 0644);
	AUTO(fd) int reftable = fd_open(record, "reftable", O_PATH | O_DIRECTORY);

	if (lock >= 0)
		fd_write_all(lock, GIT_LOCK_REASON, strlen(GIT_LOCK_REASON));
	for (const char *const *name = git_record_contents; *name; name++)
		copy_below(record, copy, *name, &budget);
	if (reftable >= 0)
		fd_list(reftable, &tables);
	VEC_EACH (name, &tables) {
		AUTO(string) char *table = path_join("reftable", *name);

		copy_below(record, copy, table, &budget);
	}
}

static int shield(struct git_worktrees *worktrees, const struct git_run *run, const char *record,
		  struct guard *guard, struct error *error)
{
	AUTO(string) char *target = git_place_inside(run->plan->sources, record);
	struct attachment tmpfs = { .kind = OP_TMPFS, .target = target, .is_directory = true };

	if (verify_is_mounted(run->root, path_below(target, "/")) == 0 &&
	    guard_attach(guard, tmpfs, error) < 0)
		return -1;
	if (!strings_contain(&worktrees->copied, record))
		strings_add(&worktrees->copied, record);
	fill_copy(run, record);
	return 0;
}

static int block_controls(const struct git_run *run, const char *record, struct guard *guard,
			  struct error *error)
{
	AUTO(string) char *pointer = path_join(record, "commondir");
	AUTO(buffer) struct buffer text = { 0 };
	int result = 0;

	if (run->git->mode != GIT_COMMIT)
		return 0;
	/* A link would lead to a record that nothing watches. */
	if (git_disk_type(record, ".") == S_IFLNK)
		return strstr(path_name(record), ".blocked") ? 0
							     : guard_block(guard, record, error);
	/* Git makes the file, and then writes it. */
	if (fd_read_file(AT_FDCWD, pointer, GIT_LARGEST_FILE, &text) < 0
		    ? errno != ENOENT
		    : text.length > 0 && strcmp(text.data, "../..\n") != 0)
		result = guard_block(guard, pointer, error);
	for (size_t i = 0; i < ARRAY_SIZE(forbidden); i++) {
		AUTO(string) char *path = path_join(record, forbidden[i]);

		result |= guard_block(guard, path, error);
	}
	return result;
}

static int check_count(const struct git_worktrees *worktrees, const struct git_run *run,
		       struct error *error)
{
	if (worktrees->records.count <= MAX_NEW_RECORDS)
		return 0;
	error_set(error, ERROR_PROTECTION_LOST,
		  "more than %d worktrees were added to %s during the run", MAX_NEW_RECORDS,
		  run->git->layout.common);
	return error_hint(error, "look at them before you run git in one");
}

int git_worktrees_update(struct git_worktrees *worktrees, struct git_run *run, struct guard *guard,
			 struct error *error)
{
	VEC_EACH (record, &worktrees->records) {
		bool is_unseen = is_out_of_sight(run, *record);

		if (is_unseen && shield(worktrees, run, *record, guard, error) < 0)
			return -1;
		if ((!is_unseen || may_be_planted(run, *record)) &&
		    block_controls(run, *record, guard, error) < 0)
			return -1;
	}
	return check_count(worktrees, run, error);
}

static void rewrite(const char *directory, const char *name, const char *prefix, const char *path)
{
	AUTO(string) char *file = path_join(directory, name);
	AUTO(string) char *line = xasprintf("%s%s\n", prefix, path);
	AUTO(fd) int found = fd_open_file(AT_FDCWD, file);
	AUTO(fd) int writable = found < 0 ? -1 : fd_reopen(found, O_WRONLY | O_TRUNC);

	if (writable >= 0)
		fd_write_all(writable, line, strlen(line));
}

/* Git has written the sandbox's paths. */
static void connect_on_host(const struct git_run *run, const char *record, const char *dot_git)
{
	const struct source *workspace = run->plan->sources->workspace;
	AUTO(string) char *on_host = source_host_path(workspace, dot_git);
	AUTO(string) char *tree = path_parent(on_host);
	AUTO(string) char *record_inside = git_place_inside(run->plan->sources, record);
	AUTO(string) char *back = git_disk_pointer(tree, ".git");
	const struct mount_op *op = plan_deciding(run->plan, dot_git);

	if (!back || strcmp(back, record_inside) != 0 || !op || op->kind != OP_BIND)
		return;
	rewrite(tree, ".git", "gitdir: ", record);
	rewrite(record, "gitdir", "", on_host);
}

static void settle(struct git_run *run, const char *record)
{
	const struct source *workspace = run->plan->sources->workspace;
	AUTO(string) char *text = git_disk_pointer(record, "gitdir");
	AUTO(string) char *dot_git = text ? path_join(record, text) : NULL;

	if (!dot_git)
		return;
	if (strcmp(workspace->path, workspace->target) != 0 &&
	    path_within(dot_git, workspace->target))
		connect_on_host(run, record, dot_git);

	AUTO(string) char *tree = git_disk_record_tree(record);
	AUTO(string) char *lost = path_parent(dot_git);
	AUTO(fd) int inside = fd_open(run->root, path_below(dot_git, "/"), O_PATH);

	if (inside < 0 || (tree && git_disk_type(tree, ".git")))
		return;
	git_run_say(
		run,
		"the worktree %s lay outside the workspace and is gone with the sandbox, though its commits are not; to free its branch:",
		lost);
	git_run_say_command(run, workspace->path, "worktree prune");
}

int git_worktrees_finish(struct git_worktrees *worktrees, struct git_run *run, struct guard *guard,
			 struct error *error)
{
	AUTO(notify_paths) struct notify_paths needless = { 0 };
	int result = 0;

	git_worktrees_list(worktrees, run, &needless);
	VEC_EACH (record, &worktrees->records) {
		bool is_unseen = is_out_of_sight(run, *record);

		if (!is_unseen || may_be_planted(run, *record))
			result |= block_controls(run, *record, guard, error);
		if (!is_unseen)
			settle(run, *record);
	}
	return result | check_count(worktrees, run, error);
}

void git_worktrees_cleanup(struct git_worktrees *worktrees)
{
	strings_cleanup(&worktrees->records);
	strings_cleanup(&worktrees->copied);
}
