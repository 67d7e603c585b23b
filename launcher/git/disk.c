#include "launcher/git/disk.h"

#include <string.h>

#include "base/clock.h"
#include "base/path.h"
#include "base/text.h"
#include "launcher/git/config.h"

const char *const git_repository_controls[] = { "config", "hooks", "config.worktree", "commondir",
						NULL };
const char *const git_record_controls[] = { "commondir", "gitdir", "config.worktree", NULL };
const char *const git_record_contents[] = { "commondir", "gitdir",    "HEAD",
					    "index",     "logs/HEAD", NULL };

bool git_disk_has_changed(const char *directory, const char *name, uint64_t start)
{
	AUTO(string) char *path = path_join(directory, name);
	struct stat status;

	return lstat(path, &status) == 0 && clock_nanoseconds(status.st_ctim) >= start;
}

char *git_disk_pointer(const char *directory, const char *name)
{
	AUTO(string) char *path = path_join(directory, name);
	const char *prefix = strcmp(name, ".git") == 0 ? "gitdir: " : "";
	AUTO(buffer) struct buffer text = { 0 };

	if (git_read_text(path, &text) < 0 || !text_starts_with(text.data, prefix))
		return NULL;
	/* As git reads it: a line's end in the middle is part of the path. */
	while (text.length > 0 && strchr("\r\n", text.data[text.length - 1]))
		buffer_truncate(&text, text.length - 1);
	return xstrdup(text.data + strlen(prefix));
}

char *git_disk_follow(const char *directory, const char *text)
{
	if (!text)
		return NULL;

	AUTO(string) char *path = xasprintf("%s/%s", text[0] == '/' ? "" : directory, text);

	return realpath(path, NULL);
}

char *git_disk_record_tree(const char *record)
{
	AUTO(string) char *text = git_disk_pointer(record, "gitdir");
	AUTO(string) char *parent = text ? path_parent(text) : NULL;

	return git_disk_follow(record, parent);
}

char *git_disk_repository_tree(const char *repository)
{
	AUTO(git_config) struct git_config config = { 0 };
	AUTO(string) char *path = path_join(repository, "config");
	AUTO(string) char *own_path = path_join(repository, "config.worktree");

	git_config_read(&config, path);
	git_config_read(&config, own_path);
	return git_disk_follow(repository, git_config_get(&config, "core.worktree"));
}

mode_t git_disk_type(const char *directory, const char *name)
{
	AUTO(string) char *path = path_join(directory, name);
	struct stat status;

	return lstat(path, &status) < 0 ? 0 : status.st_mode & S_IFMT;
}

/* A record's repository is told by its place alone: what `commondir` says counts for nothing. */
char *git_disk_repository_above(const char *record)
{
	AUTO(string) char *records = path_parent(record);

	if (strcmp(path_name(records), "worktrees") != 0 || !git_disk_type(record, "commondir"))
		return NULL;
	return path_parent(records);
}

bool git_disk_has_git_name(const char *path)
{
	return (text_ends_with(path, ".git") || text_ends_with(path, "/.bare")) &&
	       !git_disk_type(path, ".git");
}

bool git_disk_is_in_modules(const char *path)
{
	for (const char *at = path; (at = strstr(at, "/modules/")); at++) {
		AUTO(string) char *above = xstrndup(path, (size_t)(at - path));
		AUTO(string) char *repository = git_disk_repository_above(above);

		if (git_disk_has_git_name(repository ? repository : above))
			return true;
	}
	return false;
}
