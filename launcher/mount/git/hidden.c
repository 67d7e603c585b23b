#include "launcher/mount/git/git.h"

#include <string.h>

#include "base/fd.h"
#include "base/path.h"
#include "launcher/mount/git/config.h"
#include "launcher/mount/git/index.h"
#include "launcher/mount/git/place.h"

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

/* "git add -A" fails on a hidden file, which is no regular one, unless it is excluded. */
static int tell_checkout(const struct git *git, struct sources *sources,
			 const struct git_directory *checkout, struct error *error)
{
	AUTO(strings) struct strings hidden = { 0 };
	AUTO(buffer) struct buffer text = { 0 };

	VEC_EACH (protection, &sources->protections)
		if (protection->kind == PROTECT_HIDE &&
		    !path_within(protection->path, git->layout.common) &&
		    checkout_of(git, sources, protection->path) == checkout)
			strings_add(&hidden, path_below(protection->path, checkout->work_tree));
	if (hidden.count == 0)
		return 0;
	warn_tracked(sources, checkout, &hidden);

	AUTO(string) char *path = path_join(checkout->common, "info/exclude");

	/* No link is followed: a planted one would bring any file of the user's into the sandbox.
	 */
	if (fd_read_file(AT_FDCWD, path, GIT_LARGEST_FILE, &text) < 0 && errno != ENOENT)
		return 0;
	buffer_printf(&text, "\n# hidden by pinwrap\n");
	VEC_EACH (name, &hidden)
		print_exclusion(&text, *name);
	return git_place_text(git, sources, checkout->common, "info/exclude", &text, error);
}

int git_tell_hidden(const struct git *git, struct sources *sources, struct error *error)
{
	VEC_EACH (directory, &git->layout.directories)
		if (tell_checkout(git, sources, directory, error) < 0)
			return -1;
	return 0;
}
