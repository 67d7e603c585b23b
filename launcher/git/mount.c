#include "launcher/git/git.h"

#include <string.h>

#include "base/path.h"
#include "launcher/git/disk.h"
#include "launcher/git/hidden.h"
#include "launcher/git/place.h"
#include "launcher/git/private.h"
#include "launcher/git/settings.h"

static int place_config(const struct git *git, struct sources *sources,
			const struct git_directory *repository, struct error *error)
{
	AUTO(buffer) struct buffer text = { 0 };

	if (git_place_read_config(sources, repository, &text) <= 0)
		return 0;
	return git_place_text(git, sources, repository->path, "config", &text, error);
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
		return place_config(git, sources, directory, error);
	return git_place_pointer(git, sources, directory->path, "gitdir", dot_git, error);
}

/* Where the work tree's changes don't last, a commit must not reach the real repository. */
static void mount_repository(const struct git *git, struct sources *sources)
{
	const struct source *workspace = sources->workspace;
	bool may_commit = git->mode != GIT_READ_ONLY;
	struct source *source =
		git_place_mount(git, sources, git->layout.common,
				may_commit && source_writes_host(workspace) ? MOUNT_RW : MOUNT_RO);

	if (source && may_commit && workspace->draft.use) {
		source->mode = MOUNT_OVERLAY;
		source->draft.use = workspace->draft.use;
	}
}

int git_mount(struct git *git, struct sources *sources, const struct policy *policy,
	      struct error *error)
{
	const struct source *workspace = sources->workspace;
	int result = 0;

	if (!workspace || workspace->fd < 0)
		return 0;
	git->policy = policy;
	git->mode = policy->workspace.git;
	git->from = policy->workspace.git_from;
	git_layout_find(&git->layout, sources);
	if (git->layout.doubt)
		strings_take(&sources->warnings, xasprintf("not following %s/.git: %s",
							   workspace->path, git->layout.doubt));
	if (!git->layout.own)
		return git_settings_add(git, sources, error);
	if (git_layout_list(&git->layout, workspace->path, error) < 0)
		return -1;
	if (!path_within(git->layout.common, workspace->path))
		mount_repository(git, sources);
	VEC_EACH (directory, &git->layout.directories)
		if (directory->work_tree && path_within(directory->work_tree, workspace->path))
			result |= connect_both(git, sources, directory, error);
	return result | git_settings_add(git, sources, error);
}

int git_adapt(struct git *git, struct sources *sources, struct error *error)
{
	if (git->layout.directories.count == 0)
		return 0;

	int is_hidden = git_hidden_follow_dot_git(git, sources, error);

	if (is_hidden != 0)
		return is_hidden < 0 ? -1 : 0;
	return git_hidden_tell(git, sources, error) < 0 ? -1 : git_private_add(git, sources, error);
}

void git_cleanup(struct git *git)
{
	VEC_EACH (cover, &git->covers) {
		free(cover->path);
		free(cover->added_lines);
	}
	VEC_EACH (config, &git->private_configs) {
		free(config->name);
		free(config->text);
	}
	free(git->covers.items);
	free(git->private_configs.items);
	strings_cleanup(&git->staged);
	git_config_cleanup(&git->withheld);
	git_layout_cleanup(&git->layout);
}
