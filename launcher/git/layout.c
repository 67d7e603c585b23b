#include "launcher/git/layout.h"

#include <string.h>
#include <unistd.h>

#include "base/path.h"
#include "base/text.h"
#include "launcher/git/disk.h"

static bool is_own_repository(const char *path)
{
	struct stat status;

	return git_disk_type(path, "HEAD") && git_disk_type(path, "objects") &&
	       git_disk_type(path, "config") && stat(path, &status) == 0 &&
	       (status.st_uid == getuid() || getuid() == 0);
}

/*
 * A run in a directory further up could have dressed any of its directories as a repository that
 * points back, secrets and all. But it could not have renamed one that holds a protected path.
 */
static bool is_vouched_for(const char *common, const char *back, const char *work_tree)
{
	return back && strcmp(back, work_tree) == 0 &&
	       (git_disk_has_git_name(common) || git_disk_is_in_modules(common));
}

static bool is_mounted(const struct sources *sources, const char *path)
{
	const struct source *source = sources_find(sources, path);

	return source && source->rule && source->path && strcmp(source->path, path) == 0;
}

static void follow_dot_git(struct git_layout *layout, const struct sources *sources)
{
	const char *work_tree = sources->workspace->path;
	AUTO(string) char *text = git_disk_pointer(work_tree, ".git");
	AUTO(string) char *own = git_disk_follow(work_tree, text ? text : ".git");

	if (!own || git_disk_type(own, ".") != S_IFDIR || strcmp(own, work_tree) == 0) {
		layout->doubt = xstrdup("it names no git directory");
		return;
	}

	AUTO(string) char *above = git_disk_repository_above(own);
	AUTO(string) char *back = above ? git_disk_record_tree(own) : git_disk_repository_tree(own);
	const char *common = above ? above : own;
	bool is_outside = !path_within(common, work_tree);

	/* A record in the work tree vouches for nothing: the same hand could have written both. */
	if (is_outside && (path_within(own, work_tree) || !is_own_repository(common))) {
		layout->doubt = xasprintf("%s is no repository of yours", common);
		return;
	}
	if (is_outside && !is_vouched_for(common, back, work_tree) &&
	    !is_mounted(sources, common)) {
		AUTO(string) char *word = text_quote(common);

		layout->doubt = xasprintf(
			"%s does not point back at the workspace, or is not called NAME.git; if it is this project's repository, add --rw %s",
			own, word);
		return;
	}
	layout->common = xstrdup(common);
	layout->own = STEAL(own);
}

void git_layout_find(struct git_layout *layout, const struct sources *sources)
{
	const char *work_tree = sources->workspace->path;
	mode_t type = git_disk_type(work_tree, ".git");

	if (type == S_IFDIR) {
		layout->own = path_join(work_tree, ".git");
		layout->common = xstrdup(layout->own);
	} else if (type) {
		follow_dot_git(layout, sources);
	}
}

char *git_layout_enclosing(const char *directory, const char *home)
{
	if (git_disk_type(directory, ".git"))
		return NULL;
	for (char *above = path_parent(directory);;) {
		AUTO(string) char *candidate = above;

		if (strcmp(candidate, "/") == 0 || (home && path_within(home, candidate)))
			return NULL;
		if (git_disk_type(candidate, ".git"))
			return STEAL(candidate);
		above = path_parent(candidate);
	}
}

void git_layout_cleanup(struct git_layout *layout)
{
	VEC_EACH (directory, &layout->directories) {
		free(directory->path);
		free(directory->common);
		free(directory->work_tree);
	}
	free(layout->directories.items);
	free(layout->own);
	free(layout->common);
	free(layout->doubt);
}
