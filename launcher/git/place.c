#include "launcher/git/place.h"

#include <string.h>

#include "base/fd.h"
#include "base/path.h"
#include "launcher/git/disk.h"
#include "launcher/mount/rule.h"

char *git_place_inside(const struct sources *sources, const char *path)
{
	const char *below = path_below(path, sources->workspace->path);

	return below ? path_join(sources->workspace->target, below) : xstrdup(path);
}

struct source *git_place_mount(const struct git *git, struct sources *sources, const char *path,
			       enum mount_mode mode)
{
	AUTO(string) char *target = git_place_inside(sources, path);
	AUTO(resolved) struct resolved resolved = RESOLVED_NONE;

	if (sources_find(sources, target) || resolve_path(path, &resolved) < 0 ||
	    resolved.links.count > 0 ||
	    !(S_ISDIR(resolved.status.st_mode) || S_ISREG(resolved.status.st_mode)))
		return NULL;

	struct source *source = rule_adopt(sources, &resolved, target, mode);

	source->reason = "git's directory";
	source->from = git->from;
	source->best_effort = true;
	return source;
}

int git_place_text(const struct git *git, struct sources *sources, const char *directory,
		   const char *name, const struct buffer *text, struct error *error)
{
	AUTO(string) char *path = path_join(directory, name);
	AUTO(string) char *target = git_place_inside(sources, path);

	if (sources_find(sources, target))
		return 0;
	if (sources_add_text(sources, target, text, "git's file, adapted to the sandbox", error) <
	    0)
		return -1;

	struct source *source = sources_find(sources, target);

	source->path = STEAL(path);
	source->replaces = true;
	source->from = git->from;
	return 0;
}

int git_place_pointer(const struct git *git, struct sources *sources, const char *directory,
		      const char *name, const char *path, struct error *error)
{
	AUTO(string) char *written = git_disk_pointer(directory, name);
	AUTO(string) char *start = git_place_inside(sources, directory);
	AUTO(string) char *reached = written ? path_join(start, written) : NULL;
	AUTO(string) char *wanted = git_place_inside(sources, path);
	AUTO(buffer) struct buffer text = { 0 };

	if (!reached || strcmp(reached, wanted) == 0)
		return 0;
	buffer_printf(&text, "%s%s\n", strcmp(name, ".git") == 0 ? "gitdir: " : "", wanted);
	return git_place_text(git, sources, directory, name, &text, error);
}

void git_place_tmpfs(const struct git *git, struct sources *sources, const char *path,
		     const char *reason)
{
	AUTO(string) char *target = git_place_inside(sources, path);

	if (sources_find(sources, target))
		return;

	struct source *source = sources_add(sources, SOURCE_TMPFS, target);

	source->reason = reason;
	source->from = git->from;
	source->best_effort = true;
}

bool git_place_is_shielded(const struct sources *sources, const char *path)
{
	AUTO(string) char *inside = git_place_inside(sources, path);
	const struct source *source = sources_deciding(sources, inside);

	return !source || source->kind != SOURCE_HOST;
}

int git_place_read_config(const struct sources *sources, const struct git_directory *repository,
			  struct buffer *text)
{
	AUTO(string) char *path = path_join(repository->path, "config");
	AUTO(git_config) struct git_config config = { 0 };

	/* The text goes into the sandbox, so no link is followed to it. */
	if (fd_read_file(AT_FDCWD, path, GIT_LARGEST_FILE, text) < 0)
		return -1;
	if (strcmp(sources->workspace->path, sources->workspace->target) == 0 ||
	    !repository->work_tree)
		return 0;
	git_config_parse(&config, text->data);

	/* A submodule's core.worktree is relative, and misses a workspace that has a target. */
	const char *written = git_config_get(&config, "core.worktree");
	AUTO(string) char *start = git_place_inside(sources, repository->path);
	AUTO(string) char *reached = written ? path_join(start, written) : NULL;
	AUTO(string) char *wanted = git_place_inside(sources, repository->work_tree);

	if (!reached || strcmp(reached, wanted) == 0)
		return 0;
	buffer_append(text, "\n", 1);
	git_config_print(text, "core.worktree", wanted);
	return 1;
}

bool git_place_is_workspace(const struct sources *sources, const struct source *tree)
{
	const struct source *workspace = sources->workspace;

	return tree == workspace ||
	       (tree && tree->kind == SOURCE_HOST && source_is_directory(tree) &&
		path_within(tree->target, workspace->target) &&
		source_is_in_place(tree, workspace));
}
