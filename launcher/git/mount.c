#include "launcher/git/git.h"

#include <string.h>

#include "base/fd.h"
#include "base/path.h"
#include "launcher/git/config.h"
#include "launcher/git/disk.h"
#include "launcher/git/identity.h"
#include "launcher/git/place.h"

static int add_identity(const struct git *git, struct sources *sources, const char *home,
			struct error *error)
{
	AUTO(buffer) struct buffer text = { 0 };

	git_identity_print(&text, &git->layout, home);
	if (text.length == 0)
		return 0;

	const struct source *etc = sources_parent(sources, "/etc/gitconfig");
	bool is_displaced =
		etc && etc->kind == SOURCE_HOST && !sources_find(sources, "/etc/gitconfig");
	const char *target = is_displaced ? "/.pinwrap/gitconfig" : "/etc/gitconfig";

	if (is_displaced)
		buffer_printf(&text, "[include]\n\tpath = /etc/gitconfig\n");
	if (!sources_find(sources, target))
		sources->git_config = target;
	return sources_add_text(sources, target, &text, "your name and email for git", error);
}

/* A submodule's core.worktree is relative, and misses a workspace that has a target. */
static int place_work_tree(const struct git *git, struct sources *sources,
			   const struct git_directory *directory, struct error *error)
{
	AUTO(string) char *path = path_join(directory->path, "config");
	AUTO(git_config) struct git_config config = { 0 };
	AUTO(buffer) struct buffer text = { 0 };

	/* The text goes into the sandbox, so no link is followed to it. */
	if (strcmp(sources->workspace->path, sources->workspace->target) == 0 ||
	    fd_read_file(AT_FDCWD, path, GIT_LARGEST_FILE, &text) < 0)
		return 0;
	git_config_parse(&config, text.data);

	const char *written = git_config_get(&config, "core.worktree");
	AUTO(string) char *start = git_place_inside(sources, directory->path);
	AUTO(string) char *reached = written ? path_join(start, written) : NULL;
	AUTO(string) char *wanted = git_place_inside(sources, directory->work_tree);

	if (!reached || strcmp(reached, wanted) == 0)
		return 0;
	buffer_printf(&text, "\n[core]\n");
	git_config_print(&text, "worktree", wanted);
	return git_place_text(git, sources, directory->path, "config", &text, error);
}

/* Makes a git directory and its work tree find each other inside. */
static int connect_both(const struct git *git, struct sources *sources,
			const struct git_directory *directory, struct error *error)
{
	AUTO(string) char *dot_git = path_join(directory->work_tree, ".git");
	AUTO(string) char *written = git_disk_pointer(directory->work_tree, ".git");
	AUTO(string) char *named = written ? path_join(directory->work_tree, written) : NULL;
	AUTO(string) char *real = named ? realpath(named, NULL) : NULL;

	if (!real || strcmp(real, directory->path) != 0)
		return 0;
	if (git_place_pointer(git, sources, directory->work_tree, ".git", directory->path, error) <
	    0)
		return -1;
	if (directory->role == GIT_REPOSITORY)
		return place_work_tree(git, sources, directory, error);
	return git_place_pointer(git, sources, directory->path, "gitdir", dot_git, error);
}

int git_mount(struct git *git, struct sources *sources, const struct policy *policy,
	      struct error *error)
{
	const struct source *workspace = sources->workspace;
	int result = 0;

	if (!workspace || workspace->fd < 0)
		return 0;
	git->mode = policy->workspace.git;
	git->from = policy->workspace.git_from;
	git_layout_find(&git->layout, sources);
	if (git->layout.doubt)
		strings_take(&sources->warnings, xasprintf("not following %s/.git: %s",
							   workspace->path, git->layout.doubt));
	if (git->mode != GIT_READ_ONLY && add_identity(git, sources, policy->home, error) < 0)
		return -1;
	if (!git->layout.own)
		return 0;
	if (git_layout_list(&git->layout, workspace->path, error) < 0)
		return -1;
	/* Where the work tree's changes don't last, a commit must not reach the real repository. */
	if (!path_within(git->layout.common, workspace->path))
		git_place_mount(git, sources, git->layout.common,
				git->mode != GIT_READ_ONLY && source_writes_host(workspace)
					? MOUNT_RW
					: MOUNT_RO);
	VEC_EACH (directory, &git->layout.directories)
		if (directory->work_tree && path_within(directory->work_tree, workspace->path))
			result |= connect_both(git, sources, directory, error);
	return result;
}

void git_cleanup(struct git *git)
{
	git_layout_cleanup(&git->layout);
}
