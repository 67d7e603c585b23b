#include "launcher/git/embedded.h"

#include <string.h>

#include "base/clock.h"
#include "base/path.h"
#include "base/text.h"
#include "launcher/git/checkout.h"
#include "launcher/git/disk.h"

static bool has_changed(const char *directory, const char *name, uint64_t start)
{
	AUTO(string) char *path = path_join(directory, name);
	struct stat status;

	return lstat(path, &status) == 0 && clock_nanoseconds(status.st_ctim) >= start;
}

/* Whether the launch, modules.h or worktrees.h answers for that git directory. */
static bool is_known(const struct git *git, const char *path)
{
	AUTO(string) char *repository = git_disk_repository_above(path);

	VEC_EACH (directory, &git->layout.directories)
		if (strcmp(directory->path, repository ? repository : path) == 0)
			return true;
	VEC_EACH (staged, &git->staged)
		if (path_within(path, *staged))
			return true;
	return false;
}

static int block_one(const struct git_run *run, const char *top, uint64_t start,
		     struct guard *guard, struct error *error)
{
	AUTO(string) char *dot_git = path_join(top, ".git");
	AUTO(string) char *real_top = realpath(top, NULL);
	AUTO(string) char *text = git_disk_pointer(top, ".git");
	AUTO(string) char *path = git_disk_follow(top, text ? text : ".git");
	int result = 0;

	if (!path || !real_top || strcmp(real_top, top) != 0 || is_known(run->git, path) ||
	    !(has_changed(top, ".git", start) || has_changed(path, "config", start)))
		return 0;
	if (strcmp(path, dot_git) != 0)
		return guard_block(guard, dot_git, error);
	for (const char *const *name = git_repository_controls; *name; name++) {
		AUTO(string) char *control = path_join(path, *name);

		if (has_changed(path, *name, start))
			result |= guard_block(guard, control, error);
	}
	return result;
}

/* A large index takes long to read, and one that has not changed lists what .gitmodules does. */
static void list_submodules(const struct git_directory *checkout, uint64_t start,
			    struct strings *paths)
{
	AUTO(string) char *list = path_join(checkout->work_tree, ".gitmodules");
	AUTO(git_config) struct git_config config = { 0 };

	if (has_changed(checkout->path, "index", start) || has_changed(list, ".", start)) {
		git_checkout_list_gitlinks(checkout, paths);
		return;
	}
	git_config_read(&config, list);
	VEC_EACH (setting, &config.settings)
		if (text_ends_with(setting->key, ".path") && paths->count < GIT_MAX_DIRECTORIES)
			strings_add(paths, setting->value);
}

int git_embedded_block(const struct git_run *run, uint64_t start, struct guard *guard,
		       struct error *error)
{
	const struct sources *sources = run->plan->sources;
	int result = 0;

	VEC_EACH (checkout, &run->git->layout.directories) {
		AUTO(strings) struct strings paths = { 0 };

		if (run->git->mode == GIT_COMMIT && source_writes_host(sources->workspace) &&
		    checkout->work_tree &&
		    path_within(checkout->work_tree, sources->workspace->path))
			list_submodules(checkout, start, &paths);
		VEC_EACH (path, &paths) {
			AUTO(string) char *top = path_join(checkout->work_tree, *path);

			if (path_within(top, checkout->work_tree) &&
			    strcmp(top, checkout->work_tree) != 0)
				result |= block_one(run, top, start, guard, error);
		}
	}
	return result;
}
