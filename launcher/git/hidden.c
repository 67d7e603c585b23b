#include "launcher/git/git.h"

#include <string.h>

#include "base/fd.h"
#include "base/path.h"
#include "launcher/git/config.h"
#include "launcher/git/index.h"
#include "launcher/git/place.h"
#include "launcher/mount/protect.h"

/* The checkout in the workspace that `path` belongs to: the deepest, as submodules nest. */
static const struct git_directory *checkout_of(const struct git *git, const struct sources *sources,
					       const char *path)
{
	const struct git_directory *deepest = NULL;

	VEC_EACH (directory, &git->layout.directories)
		if (directory->work_tree &&
		    path_within(directory->work_tree, sources->workspace->path) &&
		    path_within(path, directory->work_tree) &&
		    (!deepest || path_within(directory->work_tree, deepest->work_tree)))
			deepest = directory;
	return deepest;
}

static void print_exclusion(struct buffer *text, const char *path)
{
	buffer_append(text, "/", 1);
	for (; *path; path++) {
		if (strchr("*?[\\ ", *path))
			buffer_append(text, "\\", 1);
		/* The format has no way to spell a line's end. */
		buffer_append(text, *path == '\n' || *path == '\r' ? "?" : path, 1);
	}
	buffer_append(text, "\n", 1);
}

static void warn_tracked(struct sources *sources, const struct git_directory *checkout,
			 const struct strings *hidden)
{
	AUTO(strings) struct strings tracked = { 0 };

	git_index_find(checkout, hidden, &tracked);
	if (tracked.count == 0)
		return;

	AUTO(string) char *path = path_join(checkout->work_tree, tracked.items[0]);
	const char *shown = path_below(path, sources->workspace->path);
	AUTO(string) char *more = xasprintf(" and %zu more", tracked.count - 1);

	strings_take(
		&sources->warnings,
		xasprintf(
			"git tracks the hidden path %s%s, so it will look changed or deleted; if it holds no secret, add \"show = %s\" to [workspace]",
			shown, tracked.count > 1 ? more : "", shown));
}

static void add_exclusions(const struct git *git, struct sources *sources,
			   const struct git_directory *checkout, struct buffer *lines)
{
	AUTO(strings) struct strings hidden = { 0 };

	VEC_EACH (protection, &sources->protections)
		if (protection->kind == PROTECT_HIDE &&
		    !path_within(protection->path, git->layout.common) &&
		    checkout_of(git, sources, protection->path) == checkout)
			strings_add(&hidden, path_below(protection->path, checkout->work_tree));
	if (hidden.count > 0)
		warn_tracked(sources, checkout, &hidden);
	VEC_EACH (name, &hidden)
		print_exclusion(lines, *name);
}

/*
 * "git add -A" fails on a hidden file, which is no regular one, unless it is excluded. All of a
 * repository's worktrees share one list.
 */
static int tell_repository(const struct git *git, struct sources *sources, const char *repository,
			   struct error *error)
{
	AUTO(buffer) struct buffer lines = { 0 };
	AUTO(buffer) struct buffer text = { 0 };
	AUTO(string) char *path = path_join(repository, "info/exclude");

	VEC_EACH (checkout, &git->layout.directories)
		if (strcmp(checkout->common, repository) == 0)
			add_exclusions(git, sources, checkout, &lines);
	/* No link is followed: a planted one would bring in any file of the user's. */
	if (lines.length == 0 ||
	    (fd_read_file(AT_FDCWD, path, GIT_LARGEST_FILE, &text) < 0 && errno != ENOENT))
		return 0;
	buffer_printf(&text, "\n# hidden by pinwrap\n%s", lines.data);
	return git_place_text(git, sources, repository, "info/exclude", &text, error);
}

/* Whoever hides a .git file means the repository, not the line that says where it is. */
static int follow_hidden_dot_git(const struct git *git, struct sources *sources,
				 struct error *error)
{
	AUTO(string) char *dot_git = path_join(sources->workspace->path, ".git");

	VEC_EACH (protection, &sources->protections)
		if (protection->kind == PROTECT_HIDE && strcmp(protection->path, dot_git) == 0)
			return protect_hide(sources, git->layout.common, protection->reason,
					    protection->from, error);
	return 0;
}

int git_tell_hidden(const struct git *git, struct sources *sources, struct error *error)
{
	if (git->layout.directories.count == 0)
		return 0;

	int hidden = follow_hidden_dot_git(git, sources, error);

	if (hidden != 0)
		return hidden < 0 ? -1 : 0;
	VEC_EACH (directory, &git->layout.directories)
		if (directory->role == GIT_REPOSITORY &&
		    tell_repository(git, sources, directory->path, error) < 0)
			return -1;
	return 0;
}
