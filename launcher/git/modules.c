#include "launcher/git/modules.h"

#include <fnmatch.h>
#include <string.h>
#include <sys/vfs.h>
#include <unistd.h>

#include "base/fd.h"
#include "base/path.h"
#include "base/text.h"
#include "launcher/git/copy.h"
#include "launcher/git/disk.h"

enum {
	MAX_DIRECTORIES = 2000,
	DEEPEST = 32,
	COST_OF_NAME = 1024,
	ALLOWANCE_OF_FILE = 64 << 10, /* more than a copy and a name are charged */
};

/* All that a new repository's config keeps, with the values that it may have. */
static const char *const format_settings[][2] = {
	{ "core.repositoryformatversion", " 0 1 " },
	{ "core.filemode", " true false " },
	{ "core.bare", " false " },
	{ "core.logallrefupdates", " true false " },
	{ "core.ignorecase", " true false " },
	{ "core.symlinks", " true false " },
	{ "extensions.objectformat", " sha1 sha256 " },
	{ "extensions.refstorage", " files reftable " },
};

static bool has(int directory, const char *name)
{
	return faccessat(directory, name, F_OK, AT_SYMLINK_NOFOLLOW) == 0;
}

/* The submodules that the host had are mounted in the tmpfs, and are none of its own. */
static int open_staged(const struct git_staging *staging, int directory, const char *path)
{
	AUTO(fd) int fd = fd_open(directory, path, O_PATH | O_DIRECTORY);
	struct stat status;

	return fd >= 0 && fd_stat(fd, &status) == 0 && status.st_dev == staging->device
		       ? fd_steal(&fd)
		       : -1;
}

bool git_modules_join(struct git_modules *modules, const struct git_run *run)
{
	VEC_EACH (path, &run->git->staged) {
		AUTO(fd)
		int fd = git_run_op(run, *path, OP_TMPFS) ? git_run_open(run, *path, O_PATH) : -1;
		struct stat status;

		if (fd >= 0 && fd_stat(fd, &status) == 0)
			VEC_PUSH(&modules->stagings,
				 (struct git_staging){ *path, fd_steal(&fd), status.st_dev });
	}
	return modules->stagings.count > 0;
}

static void note_module(struct git_modules *modules, const struct git_staging *staging,
			const char *name)
{
	VEC_EACH (module, &modules->list)
		if (module->staging == staging && strcmp(module->name, name) == 0) {
			module->is_staged = true;
			return;
		}
	if (modules->list.count < MAX_DIRECTORIES)
		VEC_PUSH(&modules->list, (struct git_module){ .staging = staging,
							      .name = xstrdup(name),
							      .on_host = -1,
							      .is_staged = true });
	else
		modules->is_cut = true;
}

/* A name may hold slashes. A repository comes before those of its own submodules. */
static void search(struct git_modules *modules, const struct git_staging *staging,
		   struct git_run *run, struct notify_paths *paths)
{
	AUTO(strings) struct strings queue = { 0 };

	strings_add(&queue, ".");
	for (size_t i = 0; i < queue.count && i < MAX_DIRECTORIES; i++) {
		AUTO(fd) int directory = open_staged(staging, staging->fd, queue.items[i]);
		AUTO(strings) struct strings names = { 0 };

		if (directory < 0 || fd_list(directory, &names) < 0)
			continue;
		git_run_watch_at(run, paths, staging->fd, queue.items[i]);
		if (i > 0 && strings_contain(&names, "HEAD") && strings_contain(&names, "config")) {
			AUTO(string) char *branches = path_join(queue.items[i], "refs/heads");

			git_run_watch_at(run, paths, staging->fd, branches);
			note_module(modules, staging, queue.items[i]);
			strings_take(&queue, path_join(queue.items[i], "modules"));
			continue;
		}
		for (size_t j = 0; j < names.count && queue.count <= MAX_DIRECTORIES; j++)
			strings_take(&queue, path_join(queue.items[i], names.items[j]));
	}
	modules->is_cut |= queue.count > MAX_DIRECTORIES;
}

void git_modules_list(struct git_modules *modules, struct git_run *run, struct notify_paths *paths)
{
	modules->is_cut = false;
	VEC_EACH (module, &modules->list)
		module->is_staged = false;
	VEC_EACH (staging, &modules->stagings)
		search(modules, staging, run, paths);
}

static char *host_path(const struct git_module *module)
{
	return path_join(module->staging->path, module->name);
}

static bool read_config(const struct git_module *module, struct git_config *config)
{
	AUTO(string) char *path = path_join(module->name, "config");
	AUTO(buffer) struct buffer text = { 0 };

	return fd_read_file(module->staging->fd, path, GIT_LARGEST_FILE, &text) == 0 &&
	       git_config_parse(config, text.data);
}

/* Git on the host would check files out there. */
static bool is_fit_work_tree(const struct git_run *run, const char *repository, const char *value)
{
	AUTO(string) char *path = path_join(repository, value);
	AUTO(string) char *real = realpath(path, NULL);
	const char *below = real && strcmp(real, path) == 0
				    ? path_below(path, run->plan->sources->workspace->path)
				    : NULL;
	AUTO(string) char *enclosed = below ? xasprintf("/%s/", below) : NULL;
	AUTO(string) char *text = below ? git_disk_pointer(path, ".git") : NULL;
	AUTO(string) char *back = text ? path_join(path, text) : NULL;

	return back && strcmp(back, repository) == 0 && !strcasestr(enclosed, "/.git/");
}

static void choose_config(struct git_module *module, const struct git_run *run,
			  const struct git_config *staged)
{
	AUTO(string) char *path = host_path(module);
	const char *work_tree = git_config_get(staged, "core.worktree");

	for (size_t i = 0; i < ARRAY_SIZE(format_settings); i++) {
		const char *value = git_config_get(staged, format_settings[i][0]);
		AUTO(string) char *word = xasprintf(" %s ", value ? value : "");

		if (value && !strchr(value, ' ') && strstr(format_settings[i][1], word))
			git_config_add(&module->given, format_settings[i][0], value);
	}
	if (work_tree && is_fit_work_tree(run, path, work_tree))
		git_config_add(&module->given, "core.worktree", work_tree);
}

/* Inside another repository's directory, a file could be taken for its hook. */
static bool is_place_free(const struct git_module *module)
{
	AUTO(string) char *path = host_path(module);

	for (char *slash = path + strlen(module->staging->path);
	     (slash = strchr(slash + 1, '/'));) {
		AUTO(string) char *above = xstrndup(path, (size_t)(slash - path));

		if (git_disk_type(above, "config") && !text_starts_with(slash, "/modules/"))
			return false;
	}
	return true;
}

static void print_given(struct buffer *text, const struct git_module *module)
{
	VEC_EACH (setting, &module->given.settings)
		git_config_print(text, setting->key, setting->value);
}

/* The command may have moved or removed the work tree since. An edit of the host's wins. */
static int renew_config(struct git_module *module, const struct git_run *run,
			const struct git_config *staged)
{
	AUTO(fd) int readable = fd_open_file(module->on_host, "config");
	AUTO(buffer) struct buffer on_host = { 0 };
	AUTO(buffer) struct buffer old = { 0 };
	AUTO(buffer) struct buffer new = { 0 };

	print_given(&old, module);
	if (old.length == 0 || readable < 0 ||
	    fd_read_all(readable, GIT_LARGEST_FILE, &on_host) < 0 ||
	    strcmp(on_host.data, old.data) != 0)
		return 0;
	git_config_cleanup(&module->given);
	module->given = (struct git_config){ 0 };
	choose_config(module, run, staged);
	print_given(&new, module);
	if (new.length > 0 && strcmp(new.data, old.data) == 0)
		return 0;

	AUTO(fd) int config = fd_reopen(readable, O_WRONLY | O_TRUNC);

	return config < 0 ? -1 : fd_write_all(config, new.data, new.length);
}

static int make_on_host(struct git_module *module, const struct git_run *run,
			const struct git_config *staged)
{
	AUTO(string) char *path = host_path(module);
	AUTO(string) char *above = path_parent(path);
	AUTO(buffer) struct buffer text = { 0 };

	errno = EEXIST;

	AUTO(fd)
	int parent = is_place_free(module) ? fd_make_directories(AT_FDCWD, above, 0777) : -1;

	if (parent < 0 || mkdirat(parent, path_name(path), 0777) < 0)
		return -1;
	module->on_host = fd_open(parent, path_name(path), O_PATH | O_DIRECTORY);
	choose_config(module, run, staged);
	print_given(&text, module);

	AUTO(fd) int config = fd_create(module->on_host, "config", O_WRONLY, 0666);

	if (config < 0 || fd_write_all(config, text.data, text.length) < 0)
		return -1;
	return mkdirat(module->on_host, "hooks", 0777);
}

/* Whether the path is, or leads to, a reference or its log, with no HEAD of git's beside it. */
static bool is_among_branches(const char *path)
{
	const char *name = text_starts_with(path, "logs/") ? path + strlen("logs/") : path;

	return text_starts_with(name, "refs/") &&
	       fnmatch("refs/remotes/*/*", name, FNM_PATHNAME) != 0;
}

/*
 * `path` is below the repository. A branch may be called "config", but with a HEAD beside it their
 * directory would be a repository.
 */
static bool stays_behind(const char *path)
{
	if (text_ends_with(path, ".lock") || strcmp(path, "modules") == 0 ||
	    strcmp(path, "worktrees") == 0)
		return true;
	if (is_among_branches(path))
		return strcasecmp(path_name(path), "HEAD") == 0;
	for (const char *const *name = git_repository_controls; *name; name++)
		if (strcasecmp(path_name(path), *name) == 0)
			return true;
	return false;
}

/* NOLINTNEXTLINE(misc-no-recursion): bounded by DEEPEST */
static int copy_directory(struct git_module *module, int from, const char *path, unsigned depth,
			  uint64_t *budget)
{
	AUTO(strings) struct strings names = { 0 };
	AUTO(fd) int to = fd_make_directories(module->on_host, path, 0777);

	if (to < 0 || fd_list(from, &names) < 0)
		return -1;
	if (depth > DEEPEST || names.count > *budget / COST_OF_NAME) {
		errno = EFBIG;
		return -1;
	}
	*budget -= names.count * COST_OF_NAME;
	/* Backwards: HEAD makes it a repository, and so comes after the objects and references. */
	for (size_t i = names.count; i-- > 0;) {
		AUTO(string) char *below = path_join(path, names.items[i]);

		if (stays_behind(below))
			continue;

		AUTO(fd) int directory = open_staged(module->staging, from, names.items[i]);
		int copied = directory < 0
				     ? git_copy_file(from, to, names.items[i], budget)
				     : copy_directory(module, directory, below, depth + 1, budget);

		if (copied < 0)
			return -1;
		if (copied)
			strings_take(&module->copied, STEAL(below));
	}
	return 0;
}

static void remove_stale(struct git_module *module, int staged)
{
	AUTO(strings) struct strings copied = module->copied;

	module->copied = (struct strings){ 0 };
	VEC_EACH (path, &copied) {
		/* The host may have built on an object meanwhile. */
		if (path_within(*path, "objects") && !strstr(*path, "/tmp_"))
			continue;

		AUTO(string) char *above = path_parent(*path);
		AUTO(fd)
		int parent = has(staged, *path)
				     ? -1
				     : fd_open(module->on_host, above, O_PATH | O_DIRECTORY);

		if (parent >= 0)
			unlinkat(parent, path_name(*path), 0);
		else
			strings_add(&module->copied, *path);
	}
}

static int import(struct git_module *module, const struct git_run *run,
		  const struct git_config *config, uint64_t *budget)
{
	AUTO(fd) int staged = open_staged(module->staging, module->staging->fd, module->name);

	if (staged < 0 || (module->on_host < 0 && make_on_host(module, run, config) < 0) ||
	    copy_directory(module, staged, ".", 0, budget) < 0)
		return -1;
	remove_stale(module, staged);
	return 0;
}

/* What fails here is tried again, and named, at the end. */
void git_modules_update(struct git_modules *modules, const struct git_run *run)
{
	uint64_t budget = GIT_COPY_BUDGET;

	VEC_EACH (module, &modules->list) {
		AUTO(git_config) struct git_config config = { 0 };

		/* Git names the work tree once the clone is whole. */
		if (module->is_staged &&
		    (module->on_host >= 0 ||
		     (read_config(module, &config) && git_config_get(&config, "core.worktree"))))
			import(module, run, &config, &budget);
	}
}

static void say_hooks(const struct git_module *module, struct git_run *run, const char *path)
{
	AUTO(string) char *name = path_join(module->name, "hooks");
	AUTO(fd) int directory = open_staged(module->staging, module->staging->fd, name);
	AUTO(strings) struct strings hooks = { 0 };

	if (directory >= 0)
		fd_list(directory, &hooks);
	VEC_EACH (hook, &hooks)
		if (!text_ends_with(*hook, ".sample")) {
			git_run_say(
				run,
				"the hooks that the command put in %s were not kept, %s among them",
				path, *hook);
			return;
		}
}

/* Holes and hard links would have a copy write without end, after the run's limits are over. */
static uint64_t last_budget(const struct git_modules *modules)
{
	uint64_t budget = GIT_COPY_BUDGET;
	struct statfs tmpfs;

	VEC_EACH (staging, &modules->stagings)
		if (fstatfs(staging->fd, &tmpfs) == 0)
			budget += (tmpfs.f_blocks - tmpfs.f_bfree) * (uint64_t)tmpfs.f_bsize +
				  (tmpfs.f_files - tmpfs.f_ffree) * ALLOWANCE_OF_FILE;
	return budget;
}

static int finish_module(struct git_module *module, struct git_run *run, uint64_t *budget,
			 struct error *error)
{
	AUTO(string) char *path = host_path(module);
	AUTO(git_config) struct git_config config = { 0 };
	AUTO(git_changes) struct git_changes changes = { 0 };

	read_config(module, &config);
	if (import(module, run, &config, budget) < 0 || renew_config(module, run, &config) < 0) {
		if (errno == EEXIST) {
			git_run_say(run,
				    "can't keep the new submodule %s, as the host has that place",
				    path);
			return 0;
		}
		error_errno(error, ERROR_IO, "can't keep the new submodule %s", path);
		error_path(error, path);
		return error_hint(
			error,
			"its work tree is still there; move that aside, and clone it again on the host");
	}
	say_hooks(module, run, path);
	git_changes_find(&changes, &module->given, &config);
	git_run_say_changes(run, path, &changes);
	return 0;
}

int git_modules_finish(struct git_modules *modules, struct git_run *run, struct error *error)
{
	AUTO(notify_paths) struct notify_paths needless = { 0 };
	uint64_t budget = last_budget(modules);
	int result = 0;

	git_modules_list(modules, run, &needless);
	VEC_EACH (module, &modules->list)
		if (module->is_staged)
			result |= finish_module(module, run, &budget, error);
	if (modules->is_cut)
		git_run_say(run, "new submodules beyond %d directories were not kept",
			    MAX_DIRECTORIES);
	return result;
}

bool git_modules_has(const struct git_modules *modules, const char *path)
{
	VEC_EACH (module, &modules->list) {
		const char *name = path_below(path, module->staging->path);

		if (module->on_host >= 0 && name && strcmp(name, module->name) == 0)
			return true;
	}
	return false;
}

void git_modules_cleanup(struct git_modules *modules)
{
	VEC_EACH (staging, &modules->stagings)
		fd_cleanup(&staging->fd);
	VEC_EACH (module, &modules->list) {
		free(module->name);
		fd_cleanup(&module->on_host);
		git_config_cleanup(&module->given);
		strings_cleanup(&module->copied);
	}
	free(modules->stagings.items);
	free(modules->list.items);
	*modules = (struct git_modules){ 0 };
}
