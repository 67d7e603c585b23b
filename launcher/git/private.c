#include "launcher/git/private.h"

#include <string.h>

#include "base/path.h"
#include "launcher/git/checkout.h"
#include "launcher/git/disk.h"
#include "launcher/git/place.h"
#include "launcher/mount/protect.h"

/* By a rule other than git's own. Then nothing may come back to it either. */
static bool is_protected(const struct sources *sources, const char *path)
{
	VEC_EACH (protection, &sources->protections)
		if (path_within(path, protection->path) &&
		    strcmp(protection->reason, GIT_COMMIT_REASON) != 0)
			return true;
	return false;
}

/* Git's lock file follows a link, so its rename happens beside the copy. */
static int add_config(struct git *git, struct sources *sources,
		      const struct git_directory *repository, struct error *error)
{
	AUTO(string) char *path = path_join(repository->path, "config");
	AUTO(string) char *target = git_place_inside(sources, path);
	AUTO(string) char *name = xasprintf("config.%zu", git->private_configs.count);
	AUTO(string) char *copy = path_join(GIT_PRIVATE_DIRECTORY, name);
	AUTO(buffer) struct buffer text = { 0 };

	if (is_protected(sources, path) || git_place_read_config(sources, repository, &text) < 0)
		return 0;
	if (git_place_text(git, sources, repository->path, "config", &text, error) < 0)
		return -1;

	struct source *source = sources_find(sources, target);

	if (source->rule)
		return 0;
	if (sources_add_text(sources, copy, &text, "a private copy of git's config", error) < 0)
		return -1;
	source->link = STEAL(copy);
	source->reason = "leads to a private copy";
	VEC_PUSH(&git->private_configs,
		 (struct git_private_config){ repository, STEAL(name), buffer_take(&text) });
	return 0;
}

static void stage_modules(struct git *git, struct sources *sources,
			  const struct git_directory *directory)
{
	AUTO(string) char *modules = path_join(directory->path, "modules");
	mode_t type = git_disk_type(directory->path, "modules");
	bool expects_some = directory->work_tree &&
			    git_checkout_is_here(&git->layout, sources, directory) &&
			    git_disk_type(directory->work_tree, ".gitmodules");

	if (!sources_writer(sources, modules) || is_protected(sources, modules))
		return;
	/* A tmpfs would need a mount point, in every repository and at every launch. */
	if (!type && !expects_some)
		protect_watch(sources, modules, true);
	if (type ? type != S_IFDIR : !expects_some)
		return;
	git_place_tmpfs(git, sources, modules, "takes new submodules");
	VEC_EACH (module, &git->layout.directories)
		if (module->role == GIT_REPOSITORY && path_within(module->path, modules)) {
			AUTO(string) char *inside = git_place_inside(sources, module->path);
			AUTO(string) char *above = git_place_inside(sources, modules);

			if (strcmp(sources_parent(sources, inside)->target, above) == 0)
				git_place_mount(git, sources, module->path, MOUNT_RW);
		}
	strings_take(&git->staged, STEAL(modules));
}

int git_private_add(struct git *git, struct sources *sources, struct error *error)
{
	const struct source *private = sources_find(sources, GIT_PRIVATE_DIRECTORY);
	bool may_write = sources->workspace->mode != MOUNT_RO;

	VEC_EACH (directory, &git->layout.directories) {
		if (git->mode != GIT_COMMIT || git_place_is_shielded(sources, directory->path))
			continue;
		if (directory->role == GIT_REPOSITORY && private && !private->rule && may_write &&
		    add_config(git, sources, directory, error) < 0)
			return -1;
		stage_modules(git, sources, directory);
	}
	return 0;
}
