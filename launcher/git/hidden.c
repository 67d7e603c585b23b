#include "launcher/git/hidden.h"

#include <string.h>

#include "base/fd.h"
#include "base/path.h"
#include "base/text.h"
#include "launcher/git/checkout.h"
#include "launcher/git/disk.h"
#include "launcher/git/place.h"
#include "launcher/git/settings.h"
#include "launcher/mount/protect.h"
#include "policy/expand.h"
#include "policy/pattern.h"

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

int git_hidden_read_cover(const struct git_cover *cover, struct buffer *text)
{
	/* No link is followed: a planted one would bring in any file of the user's. */
	if (fd_read_file(AT_FDCWD, cover->path, GIT_LARGEST_FILE, text) < 0 &&
	    (errno != ENOENT || !cover->added_lines))
		return -1;
	if (cover->added_lines)
		buffer_printf(text, "\n# hidden by pinwrap\n%s", cover->added_lines);
	return 0;
}

static bool is_hidden_by_default_alone(const struct sources *sources, const char *path)
{
	VEC_EACH (protection, &sources->protections)
		if (protection->kind == PROTECT_HIDE && path_within(path, protection->path) &&
		    !(protection->from.built_in &&
		      strcmp(protection->from.origin.file, "profile:default") == 0))
			return false;
	return true;
}

static bool can_read_objects(const struct sources *sources, const struct git_directory *checkout)
{
	AUTO(string) char *path = path_join(checkout->common, "objects");
	AUTO(string) char *inside = git_place_inside(sources, path);
	const struct source *tree = sources_deciding(sources, inside);
	AUTO(string)
	char *shown = tree && tree->kind == SOURCE_HOST ? source_host_path(tree, inside) : NULL;

	VEC_EACH (source, &sources->mounts)
		if (path_within((*source)->target, inside))
			return false;
	VEC_EACH (protection, &sources->protections)
		if (protection->kind == PROTECT_HIDE &&
		    (path_within(path, protection->path) || path_within(protection->path, path)))
			return false;
	return shown && strcmp(shown, path) == 0;
}

/*
 * The sandbox gets a copy of the bytes that were compared, so that no later edit on the host can
 * reach it, not even through a descriptor that it holds. Returns 1 if the file is no secret.
 */
static int show_committed(struct git *git, struct sources *sources, struct git_objects *objects,
			  const char *path, const struct git_id *id, struct error *error)
{
	AUTO(string) char *target = git_place_inside(sources, path);
	AUTO(buffer) struct buffer bytes = { 0 };
	AUTO(fd) int file = fd_open_file(AT_FDCWD, path);
	struct stat status;

	if (file < 0 || fstat(file, &status) < 0 ||
	    !git_place_is_workspace(sources, sources_deciding(sources, target)) ||
	    !is_hidden_by_default_alone(sources, path) ||
	    fd_read_all(file, GIT_LARGEST_OBJECT, &bytes) < 0 ||
	    !git_objects_equal(objects, id, &bytes))
		return 0;
	if (sources_add_text(sources, target, &bytes, "as git has stored it", error) < 0)
		return -1;

	struct source *source = sources_find(sources, target);

	source->replaces = true;
	source->status.st_mode = status.st_mode;
	source->status.st_mtim = status.st_mtim;
	source->from = git->from;
	VEC_PUSH(&git->covers, (struct git_cover){ xstrdup(path), NULL });
	return 1;
}

/* The caller frees it. */
static char *way_to_show(const char *path)
{
	AUTO(string) char *literal = pattern_literal(path);
	/* An ordinary name needs neither an anchor nor escapes. */
	bool is_plain = strcmp(literal + 2, path) == 0 && !strchr("#!-%", path[0]);
	AUTO(string) char *value = expand_quote(is_plain ? path : literal);
	AUTO(string) char *word = text_quote(is_plain ? path : literal);

	return xasprintf("add \"show = %s\" to [workspace], or: --show %s", value, word);
}

static void warn_tracked(struct sources *sources, const struct strings *paths)
{
	AUTO(string) char *target = git_place_inside(sources, paths->items[0]);
	const char *shown = path_below(paths->items[0], sources->workspace->path);
	const struct source *cover = sources_find(sources, target);
	AUTO(string)
	char *mend = cover && cover->conceals ? xstrdup("leave out its \"replace\"")
					      : way_to_show(shown);
	AUTO(string) char *more = xasprintf(" and %zu more", paths->count - 1);
	bool is_file = git_disk_type(paths->items[0], ".") != S_IFDIR && !cover;

	strings_take(
		&sources->warnings,
		xasprintf(
			"git tracks the hidden path %s%s, so %s; if it holds no secret, %s", shown,
			paths->count > 1 ? more : "",
			is_file ? "git diff, add -A, commit -a, stash and rebase will fail"
				: "git takes it for changed: add -A and commit -a record that, and stash and rebase fail",
			mend));
}

static int settle_tracked(struct git *git, struct sources *sources,
			  const struct git_directory *checkout, const struct strings *hidden,
			  struct error *error)
{
	AUTO(git_entries) struct git_entries tracked = { 0 };
	AUTO(strings) struct strings secret = { 0 };

	git_checkout_find_tracked(checkout, hidden, &tracked);
	if (tracked.list.count == 0)
		return 0;

	AUTO(git_objects) struct git_objects objects = git_checkout_objects(checkout);
	bool may_show = can_read_objects(sources, checkout);

	VEC_EACH (entry, &tracked.list) {
		AUTO(string) char *path = path_join(checkout->work_tree, entry->path);
		int shown =
			may_show ? show_committed(git, sources, &objects, path, &entry->id, error)
				 : 0;

		if (shown < 0)
			return -1;
		if (!shown)
			strings_take(&secret, STEAL(path));
	}
	if (secret.count > 0)
		warn_tracked(sources, &secret);
	if (secret.count == tracked.list.count)
		return 0;
	/* A copy has another inode, for which "git reset --hard" would try to write it anew. */
	return git_settings_append(sources, "core.checkstat", "minimal", error);
}

static void list_hidden(const struct git *git, const struct sources *sources,
			const struct git_directory *checkout, struct strings *hidden)
{
	const struct source *workspace = sources->workspace;

	VEC_EACH (protection, &sources->protections) {
		const char *relative = protection->kind != PROTECT_HIDE
					       ? NULL
					       : git_checkout_relative(&git->layout, sources,
								       checkout, protection->path);

		if (relative)
			strings_add(hidden, relative);
	}
	/* What is there only for the run: "git clean" and "stash -u" would fail to remove it. */
	VEC_EACH (source, &sources->mounts) {
		if (!((*source)->replaces || (*source)->opens_up) ||
		    !path_within((*source)->target, workspace->target))
			continue;

		AUTO(string) char *path = source_host_path(workspace, (*source)->target);
		const char *relative = git_checkout_relative(&git->layout, sources, checkout, path);

		if (relative && !git_disk_type(path, "."))
			strings_add(hidden, relative);
	}
}

/*
 * "git add -A" fails on a hidden file, which is no regular one, unless it is excluded. All of a
 * repository's worktrees share one list.
 */
static int tell_repository(struct git *git, struct sources *sources, const char *repository,
			   struct error *error)
{
	AUTO(buffer) struct buffer lines = { 0 };
	AUTO(buffer) struct buffer text = { 0 };

	VEC_EACH (checkout, &git->layout.directories) {
		AUTO(strings) struct strings hidden = { 0 };

		if (strcmp(checkout->common, repository) == 0)
			list_hidden(git, sources, checkout, &hidden);
		if (hidden.count > 0 && settle_tracked(git, sources, checkout, &hidden, error) < 0)
			return -1;
		VEC_EACH (name, &hidden)
			print_exclusion(&lines, *name);
	}
	if (lines.length == 0)
		return 0;

	const struct git_cover *cover =
		VEC_PUSH(&git->covers, (struct git_cover){ path_join(repository, "info/exclude"),
							   buffer_take(&lines) });

	if (git_hidden_read_cover(cover, &text) == 0)
		return git_place_text(git, sources, repository, "info/exclude", &text, error);
	/* A link is usually meant, and its owner would be warned at every launch. */
	if (errno != ELOOP)
		strings_take(
			&sources->warnings,
			xasprintf(
				"can't add the hidden files to %s (%s), so git add -A fails on any that git does not ignore",
				cover->path, strerror(errno)));
	return 0;
}

/* Whoever hides a .git file means the repository, not the line that says where it is. */
int git_hidden_follow_dot_git(const struct git *git, struct sources *sources, struct error *error)
{
	AUTO(string) char *dot_git = path_join(sources->workspace->path, ".git");

	VEC_EACH (protection, &sources->protections)
		if (protection->kind == PROTECT_HIDE && strcmp(protection->path, dot_git) == 0)
			return protect_hide(sources, git->layout.common, protection->reason,
					    protection->from, error);
	return 0;
}

int git_hidden_tell(struct git *git, struct sources *sources, struct error *error)
{
	VEC_EACH (directory, &git->layout.directories)
		if (directory->role == GIT_REPOSITORY &&
		    tell_repository(git, sources, directory->path, error) < 0)
			return -1;
	return 0;
}
