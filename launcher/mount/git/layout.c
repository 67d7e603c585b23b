#include "launcher/mount/git/layout.h"

#include <string.h>
#include <unistd.h>

#include "base/fd.h"
#include "base/path.h"
#include "base/text.h"
#include "launcher/mount/git/config.h"

enum {
	MOST_DIRECTORIES = 10000
};

char *git_layout_pointer(const char *directory, const char *name)
{
	AUTO(string) char *path = path_join(directory, name);
	const char *prefix = strcmp(name, ".git") == 0 ? "gitdir: " : "";
	AUTO(buffer) struct buffer text = { 0 };

	if (git_read_text(path, &text) < 0 || !text_starts_with(text.data, prefix))
		return NULL;
	return xstrndup(text.data + strlen(prefix), strcspn(text.data, "\r\n") - strlen(prefix));
}

/* What `text` names, seen from `directory`: canonical, or NULL. */
static char *follow(const char *directory, const char *text)
{
	if (!text)
		return NULL;

	AUTO(string) char *path = xasprintf("%s/%s", text[0] == '/' ? "" : directory, text);

	return realpath(path, NULL);
}

/* The work tree that a record's `gitdir` names. */
static char *work_tree_of_record(const char *record)
{
	AUTO(string) char *text = git_layout_pointer(record, "gitdir");
	AUTO(string) char *parent = text ? path_parent(text) : NULL;

	return follow(record, parent);
}

/* The work tree that a submodule's configuration names. */
static char *work_tree_of_repository(const char *repository)
{
	AUTO(git_config) struct git_config config = { 0 };
	AUTO(string) char *path = path_join(repository, "config");
	AUTO(string) char *own_path = path_join(repository, "config.worktree");

	git_config_read(&config, path);
	git_config_read(&config, own_path);
	return follow(repository, git_config_get(&config, "core.worktree"));
}

static mode_t type_in(const char *directory, const char *name)
{
	AUTO(string) char *path = path_join(directory, name);
	struct stat status;

	return lstat(path, &status) < 0 ? 0 : status.st_mode & S_IFMT;
}

/* A record's repository is told by its place alone: what `commondir` says counts for nothing. */
static char *repository_above(const char *record)
{
	AUTO(string) char *records = path_parent(record);

	if (strcmp(path_name(records), "worktrees") != 0 || !type_in(record, "commondir"))
		return NULL;
	return path_parent(records);
}

static bool is_own_repository(const char *path)
{
	struct stat status;

	return type_in(path, "HEAD") && type_in(path, "objects") && type_in(path, "config") &&
	       stat(path, &status) == 0 && (status.st_uid == getuid() || getuid() == 0);
}

static bool has_git_name(const char *path)
{
	return (text_ends_with(path, ".git") || text_ends_with(path, "/.bare")) &&
	       !type_in(path, ".git");
}

static bool is_in_modules(const char *path)
{
	for (const char *at = path; (at = strstr(at, "/modules/")); at++) {
		AUTO(string) char *above = xstrndup(path, (size_t)(at - path));
		AUTO(string) char *repository = repository_above(above);

		if (has_git_name(repository ? repository : above))
			return true;
	}
	return false;
}

/*
 * A run in a directory further up could have dressed any of its directories as a repository that
 * points back, secrets and all. But it could not have renamed one that holds a protected path.
 */
static bool is_vouched_for(const char *common, const char *back, const char *work_tree)
{
	return back && strcmp(back, work_tree) == 0 &&
	       (has_git_name(common) || is_in_modules(common));
}

static bool is_mounted(const struct sources *sources, const char *path)
{
	const struct source *source = sources_find(sources, path);

	return source && source->rule && source->path && strcmp(source->path, path) == 0;
}

static void follow_dot_git(struct git_layout *layout, const struct sources *sources)
{
	const char *work_tree = sources->workspace->path;
	AUTO(string) char *text = git_layout_pointer(work_tree, ".git");
	AUTO(string) char *own = follow(work_tree, text ? text : ".git");

	if (!own || type_in(own, ".") != S_IFDIR || strcmp(own, work_tree) == 0) {
		layout->doubt = xstrdup("it names no git directory");
		return;
	}

	AUTO(string) char *above = repository_above(own);
	AUTO(string) char *back = above ? work_tree_of_record(own) : work_tree_of_repository(own);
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
	mode_t type = type_in(work_tree, ".git");

	if (type == S_IFDIR) {
		layout->own = path_join(work_tree, ".git");
		layout->common = xstrdup(layout->own);
	} else if (type) {
		follow_dot_git(layout, sources);
	}
}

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
		if (type_in(path, *entry) == S_IFDIR)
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
						 work_tree_of_record(*record) });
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
	mode_t config = type_in(path, "config");
	bool is_repository = config && config != S_IFDIR;
	AUTO(string) char *work_tree = is_repository ? work_tree_of_repository(path) : NULL;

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
		    layout->directories.count > MOST_DIRECTORIES)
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

	if (result == 0 && is_in_modules(layout->common))
		result = search_below(layout->common, true, &candidates, error);
	for (size_t visited = 0, read = 0; result == 0 && read < layout->directories.count;) {
		const char *checkout = layout->directories.items[read].work_tree;

		if (candidates.count > MOST_DIRECTORIES ||
		    layout->directories.count > MOST_DIRECTORIES) {
			error_set(error, ERROR_LIMIT_EXCEEDED,
				  "%s has more than %d directories of submodules and worktrees",
				  layout->common, MOST_DIRECTORIES);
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

char *git_layout_enclosing(const char *directory, const char *home)
{
	if (type_in(directory, ".git"))
		return NULL;
	for (char *above = path_parent(directory);;) {
		AUTO(string) char *candidate = above;

		if (strcmp(candidate, "/") == 0 || (home && path_within(home, candidate)))
			return NULL;
		if (type_in(candidate, ".git"))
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
