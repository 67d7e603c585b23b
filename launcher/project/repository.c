#include "launcher/project/repository.h"

#include <string.h>
#include <unistd.h>

#include "base/path.h"
#include "base/text.h"
#include "base/user.h"
#include "launcher/git/disk.h"
#include "launcher/git/layout.h"

/* Anyone can make a .git in a directory such as /tmp. */
static bool is_private(const char *top)
{
	AUTO(string) char *dot_git = path_join(top, ".git");
	struct stat directory;
	struct stat entry;

	return stat(top, &directory) == 0 && lstat(dot_git, &entry) == 0 &&
	       directory.st_uid == geteuid() && entry.st_uid == geteuid() &&
	       !(directory.st_mode & S_ISVTX);
}

static char *find_top(const char *directory)
{
	AUTO(string) char *home = user_home();

	if (strcmp(directory, "/") == 0 || (home && path_within(home, directory)))
		return NULL;
	return git_disk_type(directory, ".git") ? xstrdup(directory)
						: git_layout_enclosing(directory, home);
}

char *repository_workspace(const char *directory, const struct trust_entry *project,
			   struct error *error)
{
	AUTO(string) char *top = find_top(directory);

	if (!top) {
		error_set(error, ERROR_SOURCE_UNAVAILABLE,
			  "no repository holds %s; your home and what lies above it don't count",
			  directory);
		error_hint(error, "leave out -r, or name the workspace with -w");
		error_path(error, directory);
		return NULL;
	}
	/* Else a .git that is planted in a project would turn its policy off. */
	if (project && path_within(top, project->directory))
		return xstrdup(project->directory);

	AUTO(string) char *word = text_quote(top);

	if (strcmp(top, directory) != 0 && !is_private(top)) {
		error_set(error, ERROR_WORKSPACE_TOO_BROAD,
			  "the workspace would be %s, which is another user's or is shared", top);
		error_hint(error, "if you mean it, write in place of -r: -w %s", word);
	} else if (project) {
		error_set(
			error, ERROR_POLICY_CONFLICT,
			"the workspace would be %s, but the project's policy %s is for a part of it",
			top, trust_policy(project));
		error_hint(error, "to run without that policy, add: --no-project");
	} else {
		return STEAL(top);
	}
	error_path(error, top);
	return NULL;
}
