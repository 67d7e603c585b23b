#include "launcher/git/git.h"

#include <string.h>

#include "base/fd.h"
#include "base/path.h"
#include "launcher/git/place.h"
#include "launcher/mount/protect.h"

/* Git merges a worktree's reference tables as they come, so it never has nearly so many. */
enum {
	MAX_TABLES = 100
};

/* What tells git on the host to run something, or to look elsewhere for that. */
static const char *const repository_controls[] = { "config", "hooks", "config.worktree",
						   "commondir", NULL };
static const char *const record_controls[] = { "commondir", "gitdir", "config.worktree", NULL };

/* What git reads of another worktree, to spare its commits and to keep off its branch. */
static const char *const record_contents[] = { "HEAD", "commondir", "gitdir", "index",
					       "logs/HEAD" };

static int protect_name(const struct git *git, struct sources *sources, const char *directory,
			const char *name, struct error *error)
{
	AUTO(string) char *path = path_join(directory, name);

	return protect_through_links(sources, path,
				     git->mode == GIT_COMMIT ? "git = commit" : "git = read-only",
				     git->from, error);
}

static int protect_controls(const struct git *git, struct sources *sources,
			    const struct git_directory *directory, struct error *error)
{
	bool is_record = directory->role == GIT_RECORD;

	for (const char *const *name = is_record ? record_controls : repository_controls; *name;
	     name++) {
		AUTO(string) char *path = path_join(directory->path, *name);
		int found = protect_name(git, sources, directory->path, *name, error);

		if (found < 0)
			return -1;
		if (found == 0)
			protect_watch(sources, path, true);
		else if (!is_record && strcmp(*name, "commondir") == 0)
			strings_take(
				&sources->warnings,
				xasprintf(
					"%s has git take hooks and config from elsewhere; remove it unless you made it",
					path));
	}
	return 0;
}

static bool is_checked_out_here(const struct git *git, const struct sources *sources,
				const struct git_directory *directory)
{
	return strcmp(directory->path, git->layout.own) == 0 ||
	       (directory->work_tree &&
		path_within(directory->work_tree, sources->workspace->path));
}

static void add_tmpfs(const struct git *git, struct sources *sources, const char *path)
{
	AUTO(string) char *target = git_place_inside(sources, path);

	if (sources_find(sources, target))
		return;

	struct source *source = sources_add(sources, SOURCE_TMPFS, target);

	source->reason = "copies of other worktrees' records";
	source->from = git->from;
	source->best_effort = true;
}

/* File by file, since "git gc" writes beside them. */
static void stand_in_for_reftable(const struct git *git, struct sources *sources,
				  const char *record)
{
	AUTO(string) char *tables = path_join(record, "reftable");
	AUTO(fd) int directory = fd_open(AT_FDCWD, tables, O_PATH | O_DIRECTORY);
	AUTO(strings) struct strings names = { 0 };

	if (directory < 0 || fd_list(directory, &names) < 0)
		return;
	for (size_t i = 0; i < names.count && i < MAX_TABLES; i++) {
		AUTO(string) char *path = path_join(tables, names.items[i]);

		git_place_mount(git, sources, path, MOUNT_MIRROR);
	}
}

/*
 * Git takes a worktree that it can't see for abandoned, and deletes its record; if the record is
 * read-only, "git gc" fails. So git gets a locked copy.
 */
static int stand_in_for_record(const struct git *git, struct sources *sources, const char *record,
			       struct error *error)
{
	AUTO(string) char *inside = git_place_inside(sources, record);
	AUTO(string) char *lock = path_join(inside, "locked");
	AUTO(buffer) struct buffer reason = { 0 };

	for (size_t i = 0; i < ARRAY_SIZE(record_contents); i++) {
		AUTO(string) char *path = path_join(record, record_contents[i]);

		git_place_mount(git, sources, path, MOUNT_MIRROR);
	}
	stand_in_for_reftable(git, sources, record);
	buffer_printf(&reason, "outside the sandbox\n");
	return sources_add_text(sources, lock, &reason, "keeps git from pruning a worktree", error);
}

static int shield_record(const struct git *git, struct sources *sources,
			 const struct git_directory *record, struct error *error)
{
	AUTO(string) char *records = path_parent(record->path);
	bool is_open = git->mode == GIT_OPEN;

	if (is_checked_out_here(git, sources, record)) {
		if (!is_open && source_writes_host(sources->workspace)) {
			add_tmpfs(git, sources, records);
			git_place_mount(git, sources, record->path, MOUNT_RW);
		}
		return 0;
	}
	/* Covering them all also shields a worktree that the host adds during the run. */
	add_tmpfs(git, sources,
		  is_open || !source_writes_host(sources->workspace) ? record->path : records);
	return stand_in_for_record(git, sources, record->path, error);
}

/* A bare repository often has its worktrees inside it, and they are not this run's business. */
static int hide_work_tree(const struct git *git, struct sources *sources, const char *work_tree,
			  struct error *error)
{
	const char *workspace = sources->workspace->path;

	if (!work_tree || !path_within(work_tree, git->layout.common) ||
	    path_within(work_tree, workspace) || path_within(workspace, work_tree))
		return 0;
	return protect_hide(sources, work_tree, "another worktree", git->from, error);
}

/* Whether the sandbox has only a copy of the directory, or nothing. */
static bool is_shielded(const struct sources *sources, const char *path)
{
	AUTO(string) char *inside = git_place_inside(sources, path);
	const struct source *source = sources_deciding(sources, inside);

	return !source || source->kind != SOURCE_HOST;
}

/* A .git file or link could be pointed at a planted repository. */
static int protect_dot_git(const struct git *git, struct sources *sources, const char *work_tree,
			   struct error *error)
{
	AUTO(string) char *path = path_join(work_tree, ".git");
	struct stat status;

	if (git->mode == GIT_OPEN || lstat(path, &status) < 0)
		return 0;
	/* With "commit", a directory is held in place by the protected files in it. */
	if (git->mode == GIT_COMMIT && S_ISDIR(status.st_mode))
		return 0;
	if (git->mode == GIT_COMMIT && S_ISLNK(status.st_mode) && git->layout.own)
		return protect_links_only(sources, path, "git = commit", git->from, error);
	return protect_name(git, sources, work_tree, ".git", error);
}

static int protect_directory(const struct git *git, struct sources *sources,
			     const struct git_directory *directory, struct error *error)
{
	bool is_reached = !is_shielded(sources, directory->common);

	if (hide_work_tree(git, sources, directory->work_tree, error) < 0)
		return -1;
	if (git->mode != GIT_READ_ONLY && directory->role == GIT_RECORD && is_reached &&
	    shield_record(git, sources, directory, error) < 0)
		return -1;
	if (directory->work_tree && strcmp(directory->work_tree, sources->workspace->path) != 0 &&
	    is_checked_out_here(git, sources, directory) &&
	    protect_dot_git(git, sources, directory->work_tree, error) < 0)
		return -1;
	if (git->mode != GIT_COMMIT || is_shielded(sources, directory->path))
		return 0;
	return protect_controls(git, sources, directory, error);
}

int git_protect(const struct git *git, struct sources *sources, struct error *error)
{
	if (!sources->workspace || sources->workspace->fd < 0)
		return 0;
	if (git->mode == GIT_READ_ONLY && git->layout.common &&
	    protect_name(git, sources, git->layout.common, ".", error) < 0)
		return -1;
	if (protect_dot_git(git, sources, sources->workspace->path, error) < 0)
		return -1;
	VEC_EACH (directory, &git->layout.directories)
		if (protect_directory(git, sources, directory, error) < 0)
			return -1;
	return 0;
}
