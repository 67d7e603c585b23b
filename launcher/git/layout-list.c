#include "launcher/git/layout.h"

#include <string.h>

#include "base/fd.h"
#include "base/path.h"
#include "base/text.h"
#include "launcher/git/config.h"
#include "launcher/git/disk.h"

/* Adds the path of each directory in `name`, which need not exist. */
static int list_directories(const char *parent, const char *name, struct strings *paths,
			    struct error *error)
{
	AUTO(string) char *path = path_join(parent, name);
	AUTO(fd) int directory = fd_open(AT_FDCWD, path, O_PATH | O_DIRECTORY);
	AUTO(strings) struct strings names = { 0 };

	if (directory < 0 && (errno == ENOENT || errno == ENOTDIR || errno == ELOOP))
		return 0;
	if (directory < 0 || fd_list(directory, &names) < 0) {
		error_errno(error, ERROR_SOURCE_UNAVAILABLE, "can't read git's directory %s", path);
		error_path(error, path);
		return error_hint(error, "mend its permissions");
	}
	VEC_EACH (entry, &names)
		if (git_disk_type(path, *entry) == S_IFDIR)
			strings_take(paths, path_join(path, *entry));
	return 0;
}

/* `candidates` gains the directories that may be, or hold, submodules. */
static int add_repository(struct git_layout *layout, const char *path, const char *work_tree,
			  struct strings *candidates, struct error *error)
{
	AUTO(strings) struct strings records = { 0 };

	VEC_PUSH(&layout->directories,
		 (struct git_directory){ GIT_REPOSITORY, xstrdup(path), xstrdup(path),
					 work_tree ? xstrdup(work_tree) : NULL });
	if (list_directories(path, "worktrees", &records, error) < 0)
		return -1;
	VEC_EACH (record, &records) {
		VEC_PUSH(&layout->directories,
			 (struct git_directory){ GIT_RECORD, xstrdup(*record), xstrdup(path),
						 git_disk_record_tree(*record) });
		if (list_directories(*record, "modules", candidates, error) < 0)
			return -1;
	}
	return list_directories(path, "modules", candidates, error);
}

static bool is_git_internal(const char *path)
{
	static const char *const names[] = { "objects", "refs",     "logs",    "hooks",    "info",
					     "lfs",     "rr-cache", "modules", "worktrees" };

	for (size_t i = 0; i < ARRAY_SIZE(names); i++)
		if (strcmp(path_name(path), names[i]) == 0)
			return true;
	return false;
}

/*
 * A submodule's name may hold slashes. So the search goes on below a repository, or a planted one
 * would shield those further down.
 */
static int search_below(const char *path, bool is_repository, struct strings *candidates,
			struct error *error)
{
	AUTO(strings) struct strings below = { 0 };

	if (list_directories(path, ".", &below, error) < 0)
		return -1;
	VEC_EACH (child, &below)
		if (!is_repository || !is_git_internal(*child))
			strings_add(candidates, *child);
	return 0;
}

/* A submodule is known by its config, the one thing that a sandbox can't remove. */
static int visit_candidate(struct git_layout *layout, const char *path, struct strings *candidates,
			   struct error *error)
{
	mode_t config = git_disk_type(path, "config");
	bool is_repository = config && config != S_IFDIR;
	AUTO(string) char *work_tree = is_repository ? git_disk_repository_tree(path) : NULL;

	if (is_repository && add_repository(layout, path, work_tree, candidates, error) < 0)
		return -1;
	return search_below(path, is_repository, candidates, error);
}

static bool is_listed(const struct git_layout *layout, const char *path)
{
	VEC_EACH (directory, &layout->directories)
		if (strcmp(directory->path, path) == 0)
			return true;
	return false;
}

/* A clone that "git submodule add" found in place keeps its .git directory. */
static int add_embedded(struct git_layout *layout, const char *work_tree,
			struct strings *candidates, struct error *error)
{
	AUTO(git_config) struct git_config config = { 0 };
	AUTO(string) char *list = path_join(work_tree, ".gitmodules");

	git_config_read(&config, list);
	VEC_EACH (setting, &config.settings) {
		if (!text_ends_with(setting->key, ".path") ||
		    layout->directories.count > GIT_MAX_DIRECTORIES)
			continue;

		AUTO(string) char *top = path_join(work_tree, setting->value);
		AUTO(string) char *path = path_join(top, ".git");
		AUTO(fd) int found = fd_open(AT_FDCWD, path, O_PATH | O_DIRECTORY);

		if (found >= 0 && path_within(top, work_tree) && !is_listed(layout, path) &&
		    add_repository(layout, path, top, candidates, error) < 0)
			return -1;
	}
	return 0;
}

int git_layout_list(struct git_layout *layout, const char *work_tree, struct error *error)
{
	AUTO(strings) struct strings candidates = { 0 };
	bool is_linked = strcmp(layout->own, layout->common) != 0;
	int result = add_repository(layout, layout->common, is_linked ? NULL : work_tree,
				    &candidates, error);

	if (result == 0 && git_disk_is_in_modules(layout->common))
		result = search_below(layout->common, true, &candidates, error);
	for (size_t visited = 0, read = 0; result == 0 && read < layout->directories.count;) {
		const char *checkout = layout->directories.items[read].work_tree;

		if (candidates.count > GIT_MAX_DIRECTORIES ||
		    layout->directories.count > GIT_MAX_DIRECTORIES) {
			error_set(error, ERROR_LIMIT_EXCEEDED,
				  "%s has more than %d directories of submodules and worktrees",
				  layout->common, GIT_MAX_DIRECTORIES);
			return error_hint(error, "remove those that are neither");
		}
		if (visited < candidates.count) {
			result = visit_candidate(layout, candidates.items[visited++], &candidates,
						 error);
			continue;
		}
		read++;
		if (checkout && path_within(checkout, work_tree))
			result = add_embedded(layout, checkout, &candidates, error);
	}
	return result;
}
