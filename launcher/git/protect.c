#include "launcher/git/git.h"

#include <string.h>

#include "base/fd.h"
#include "base/path.h"
#include "launcher/git/checkout.h"
#include "launcher/git/disk.h"
#include "launcher/git/place.h"
#include "launcher/mount/protect.h"

/* Git merges a worktree's reference tables as they come, so it never has nearly so many. */
enum {
	MAX_TABLES = 100
};

static int protect_name(const struct git *git, struct sources *sources, const char *directory,
			const char *name, struct error *error)
{
	AUTO(string) char *path = path_join(directory, name);

	return protect_through_links(
		sources, path, git->mode == GIT_COMMIT ? GIT_COMMIT_REASON : "git = read-only",
		git->from, error);
}

static int protect_controls(const struct git *git, struct sources *sources,
			    const struct git_directory *directory, struct error *error)
{
	bool is_record = directory->role == GIT_RECORD;

	for (const char *const *name = is_record ? git_record_controls : git_repository_controls;
	     *name; name++) {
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

	git_place_tmpfs(git, sources, record, "a copy of another worktree's record");
	for (const char *const *name = git_record_contents; *name; name++) {
		AUTO(string) char *path = path_join(record, *name);

		git_place_mount(git, sources, path, MOUNT_MIRROR);
	}
	stand_in_for_reftable(git, sources, record);
	buffer_printf(&reason, GIT_LOCK_REASON);
	return sources_add_text(sources, lock, &reason, "keeps git from pruning a worktree", error);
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
		return protect_links_only(sources, path, GIT_COMMIT_REASON, git->from, error);
	return protect_name(git, sources, work_tree, ".git", error);
}

static int protect_directory(const struct git *git, struct sources *sources,
			     const struct git_directory *directory, struct error *error)
{
	bool is_reached = !git_place_is_shielded(sources, directory->common);
	bool is_here = git_checkout_is_here(&git->layout, sources, directory);

	if (hide_work_tree(git, sources, directory->work_tree, error) < 0)
		return -1;
	if (git->mode != GIT_READ_ONLY && directory->role == GIT_RECORD && is_reached && !is_here &&
	    stand_in_for_record(git, sources, directory->path, error) < 0)
		return -1;
	if (directory->work_tree && strcmp(directory->work_tree, sources->workspace->path) != 0 &&
	    is_here && protect_dot_git(git, sources, directory->work_tree, error) < 0)
		return -1;
	if (git->mode != GIT_COMMIT || git_place_is_shielded(sources, directory->path))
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
