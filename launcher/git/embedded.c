#include "launcher/git/embedded.h"

#include <string.h>

#include "base/path.h"
#include "base/text.h"
#include "launcher/git/checkout.h"
#include "launcher/git/disk.h"

/* Git enters submodules at any depth. */
struct search {
	struct git_run *run;
	const struct git_modules *modules;
	uint64_t start;
	struct guard *guard;
	struct git_layout entered;
	size_t gitlinks;
};

/* Whether the launch, modules.h or worktrees.h answers for that git directory. */
static bool is_known(const struct search *search, const char *path)
{
	AUTO(string) char *repository = git_disk_repository_above(path);

	VEC_EACH (directory, &search->run->git->layout.directories)
		if (repository ? directory->role == GIT_REPOSITORY &&
					 strcmp(directory->path, repository) == 0
			       : strcmp(directory->path, path) == 0)
			return true;
	return git_modules_has(search->modules, path);
}

static void enter(struct search *search, const char *path, const char *work_tree)
{
	VEC_EACH (checkout, &search->entered.directories)
		if (strcmp(checkout->work_tree, work_tree) == 0 &&
		    strcmp(checkout->path, path) == 0)
			return;

	char *repository = git_disk_repository_above(path);

	VEC_PUSH(&search->entered.directories,
		 (struct git_directory){ repository ? GIT_RECORD : GIT_REPOSITORY, xstrdup(path),
					 repository ? repository : xstrdup(path),
					 xstrdup(work_tree) });
}

static int block_one(struct search *search, const char *top, struct error *error)
{
	AUTO(string) char *dot_git = path_join(top, ".git");
	AUTO(string) char *real_top = realpath(top, NULL);
	AUTO(string) char *text = git_disk_pointer(top, ".git");
	AUTO(string) char *path = git_disk_follow(top, text ? text : ".git");
	int result = 0;

	if (!path || !real_top || strcmp(real_top, top) != 0)
		return 0;

	bool is_planted =
		!is_known(search, path) && (git_disk_has_changed(top, ".git", search->start) ||
					    git_disk_has_changed(path, "config", search->start));

	if (is_planted && strcmp(path, dot_git) != 0)
		return guard_block(search->guard, dot_git, error);
	for (const char *const *name = git_repository_controls; is_planted && *name; name++) {
		AUTO(string) char *control = path_join(path, *name);

		if (git_disk_has_changed(path, *name, search->start))
			result |= guard_block(search->guard, control, error);
	}
	enter(search, path, top);
	return result;
}

/* A large index takes long to read, and one that has not changed lists what .gitmodules does. */
static bool list_submodules(const struct git_directory *checkout, uint64_t start,
			    struct strings *paths)
{
	AUTO(string) char *list = path_join(checkout->work_tree, ".gitmodules");
	AUTO(git_config) struct git_config config = { 0 };

	if (git_disk_has_changed(checkout->path, "index", start) ||
	    git_disk_has_changed(list, ".", start))
		return git_checkout_list_gitlinks(checkout, paths);
	git_config_read(&config, list);
	VEC_EACH (setting, &config.settings)
		if (text_ends_with(setting->key, ".path") && paths->count < GIT_MAX_DIRECTORIES)
			strings_add(paths, setting->value);
	return true;
}

/* By value, as the list of checkouts grows meanwhile. */
static int block_below(struct search *search, struct git_directory checkout, struct error *error)
{
	AUTO(strings) struct strings paths = { 0 };
	bool is_whole = list_submodules(&checkout, search->start, &paths);
	int result = 0;

	for (size_t i = 0; i < paths.count && search->gitlinks++ < GIT_MAX_DIRECTORIES; i++) {
		AUTO(string) char *top = path_join(checkout.work_tree, paths.items[i]);

		if (path_within(top, checkout.work_tree) && strcmp(top, checkout.work_tree) != 0)
			result |= block_one(search, top, error);
	}
	if (!is_whole || search->gitlinks > GIT_MAX_DIRECTORIES)
		git_run_say(
			search->run,
			"can't tell which submodules the index of %s lists; before you run git there, look for a .git that the command has made below it",
			checkout.work_tree);
	return result;
}

int git_embedded_block(struct git_run *run, const struct git_modules *modules, uint64_t start,
		       struct guard *guard, struct error *error)
{
	const struct source *workspace = run->plan->sources->workspace;
	struct search search = { .run = run, .modules = modules, .start = start, .guard = guard };
	int result = 0;

	VEC_EACH (checkout, &run->git->layout.directories)
		if (run->git->mode == GIT_COMMIT && source_writes_host(workspace) &&
		    checkout->work_tree && path_within(checkout->work_tree, workspace->path))
			enter(&search, checkout->path, checkout->work_tree);
	for (size_t i = 0;
	     i < search.entered.directories.count && search.gitlinks <= GIT_MAX_DIRECTORIES; i++)
		result |= block_below(&search, search.entered.directories.items[i], error);
	git_layout_cleanup(&search.entered);
	return result;
}
