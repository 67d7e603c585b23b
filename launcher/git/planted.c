#include "launcher/git/planted.h"

#include <string.h>
#include <unistd.h>

#include "base/fd.h"
#include "base/path.h"
#include "base/text.h"
#include "launcher/git/allowlist.h"
#include "launcher/git/disk.h"

static bool is_plain_setting(const struct git_setting *setting)
{
	enum git_setting_class class = git_allowlist_classify(setting);
	const char *key = setting->key;

	return (class == GIT_SETTING_ALLOWED && !text_starts_with(key, "filter.")) ||
	       class == GIT_SETTING_IDENTITY || strcmp(key, "core.repositoryformatversion") == 0 ||
	       strcmp(key, "core.bare") == 0 || strcmp(key, "extensions.objectformat") == 0 ||
	       strcmp(key, "extensions.refstorage") == 0;
}

static void list_directory(const char *path, struct strings *names)
{
	AUTO(fd) int directory = open(path, O_PATH | O_DIRECTORY | O_CLOEXEC);

	fd_list(directory, names);
}

static bool is_as_initialised(const char *repository)
{
	AUTO(string) char *path = path_join(repository, "config");
	AUTO(string) char *hooks = path_join(repository, "hooks");
	AUTO(buffer) struct buffer text = { 0 };
	AUTO(git_config) struct git_config config = { 0 };
	AUTO(strings) struct strings names = { 0 };

	if (git_disk_type(repository, "commondir") ||
	    fd_read_file(AT_FDCWD, path, GIT_LARGEST_FILE, &text) < 0 || !text.data ||
	    strlen(text.data) != text.length || !git_config_parse(&config, text.data) ||
	    access(hooks, R_OK) < 0)
		return false;
	VEC_EACH (setting, &config.settings)
		if (!is_plain_setting(setting))
			return false;
	list_directory(hooks, &names);
	VEC_EACH (name, &names)
		if (!text_ends_with(*name, ".sample"))
			return false;
	return true;
}

/* It is left as it is: `git init` and `git remote add` in a new project are meant to last. */
static void review_new_repository(struct git_run *run, uint64_t start)
{
	const char *top = run->plan->sources->workspace->path;
	AUTO(string) char *repository = path_join(top, ".git");

	if (git_disk_has_changed(top, ".git", start) && !is_as_initialised(repository))
		git_run_say(
			run,
			"the command made %s, with settings or hooks of its own, which git will obey; read its config and hooks before you run git there",
			repository);
}

/* Git still reads these two, which define a remote that the config lacks. */
static int block_remotes(const char *repository, uint64_t start, struct guard *guard,
			 struct error *error)
{
	static const char *const kinds[] = { "branches", "remotes" };
	int result = 0;

	for (size_t i = 0; i < ARRAY_SIZE(kinds); i++) {
		AUTO(string) char *directory = path_join(repository, kinds[i]);
		AUTO(strings) struct strings names = { 0 };

		if (!git_disk_has_changed(repository, kinds[i], start))
			continue;
		list_directory(directory, &names);
		if (names.count > 0 || git_disk_type(directory, ".") != S_IFDIR ||
		    access(directory, R_OK) < 0)
			result |= guard_block(guard, directory, error);
	}
	return result;
}

/* As git tells. It takes up a repository that lies inside a submodule's only if that is none. */
static bool is_git_directory(const char *path)
{
	AUTO(string) char *head = git_disk_pointer(path, "HEAD");
	AUTO(string) char *objects = path_join(path, "objects");
	AUTO(string) char *refs = path_join(path, "refs");

	return head &&
	       (text_starts_with(head, "ref: refs/") || strspn(head, "0123456789abcdef") >= 40) &&
	       access(objects, X_OK) == 0 && access(refs, X_OK) == 0;
}

static bool was_damaged(const char *module, uint64_t start)
{
	static const char *const parts[] = { ".", "HEAD", "objects", "refs" };

	for (size_t i = 0; i < ARRAY_SIZE(parts); i++)
		if (git_disk_has_changed(module, parts[i], start))
			return !is_git_directory(module);
	return false;
}

int git_planted_review(struct git_run *run, uint64_t start, struct guard *guard,
		       struct error *error)
{
	const struct sources *sources = run->plan->sources;
	int result = 0;

	if (run->git->mode == GIT_OPEN || !source_writes_host(sources->workspace))
		return 0;
	if (run->git->layout.directories.count == 0)
		review_new_repository(run, start);
	VEC_EACH (directory, &run->git->layout.directories) {
		const char *path = directory->path;

		if (run->git->mode != GIT_COMMIT || directory->role != GIT_REPOSITORY ||
		    !sources_writer(sources, path))
			continue;
		if (strcmp(path, run->git->layout.common) != 0 && was_damaged(path, start))
			result |= guard_block(guard, path, error);
		else
			result |= block_remotes(path, start, guard, error);
	}
	return result;
}
