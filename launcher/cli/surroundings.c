#include "launcher/cli/surroundings.h"

#include <string.h>
#include <unistd.h>

#include "base/path.h"
#include "base/text.h"
#include "launcher/cli/print.h"
#include "launcher/git/layout.h"
#include "launcher/project/repository.h"

enum {
	GIT_FATAL = 128
};

char *surroundings_repository(const struct launch *launch)
{
	const struct source *workspace = launch->sources->workspace;
	const struct policy *policy = launch->policy;

	if (!workspace || !workspace->from.built_in)
		return NULL;

	AUTO(string) char *top = git_layout_enclosing(workspace->path, policy->home);

	if (!top)
		return NULL;

	AUTO(error) struct error refusal = { 0 };
	AUTO(string)
	char *short_way = repository_workspace(policy->directory, launch->trusted.entry, &refusal);
	AUTO(string) char *word = text_quote(top);
	const char *how = "add:";

	if (launch->trusted.entry)
		how = "without the project's policy, add: --no-project";
	else if (short_way)
		how = "use -r, or add:";
	return xasprintf("git can't see the repository above the workspace; for that, %s -w %s",
			 how, word);
}

/* As when it was named with -p. */
static bool is_in_use(const struct policy *policy, const char *path)
{
	return strings_contain(&policy->files, path);
}

char *surroundings_unused_project(const struct launch *launch)
{
	const struct source *workspace = launch->sources->workspace;
	const struct trust_entry *entry = launch->trusted.entry;
	const char *cause = "the command starts outside its directory";

	if (entry && launch->trusted.project.use == PROJECT_OTHER_BASE)
		cause = "the base is not \"default\"";
	else if (entry)
		cause = "another workspace is named";
	else if (workspace)
		entry = trust_find(&launch->trust, workspace->path);
	if (!entry || launch_project(launch) || is_in_use(launch->policy, trust_policy(entry)))
		return NULL;
	return xasprintf("the project's policy %s is left out, since %s", trust_policy(entry),
			 cause);
}

/* The nearest policy file that would apply if it were trusted. It is not opened. */
static char *find_untrusted(const struct launch *launch)
{
	const struct policy *policy = launch->policy;
	const struct source *workspace = launch->sources->workspace;
	const struct trust_entry *entry = launch->trusted.entry;

	for (char *next = xstrdup(policy->directory);;) {
		AUTO(string) char *directory = next;
		AUTO(string) char *path = path_join(directory, PROJECT_FILE_NAME);
		struct stat status;

		if (strcmp(directory, "/") == 0 ||
		    (policy->home && path_within(policy->home, directory)) ||
		    (entry && strcmp(directory, entry->directory) == 0))
			return NULL;
		if ((workspace->from.built_in || strcmp(directory, workspace->path) == 0) &&
		    lstat(path, &status) == 0 && !S_ISDIR(status.st_mode))
			return is_in_use(policy, path) ? NULL : STEAL(path);
		next = path_parent(directory);
	}
}

static void print_policies(const struct launch *launch)
{
	if (launch->options.no_project || !launch->sources->workspace)
		return;

	const struct trust_entry *entry = launch->trusted.entry;
	const char *workspace = launch->sources->workspace->path;
	/* A workspace that has nothing to do with the project misses none of its rules. */
	bool overlaps = !entry || path_within(workspace, entry->directory) ||
			path_within(entry->directory, workspace);
	AUTO(string) char *unused = overlaps ? surroundings_unused_project(launch) : NULL;
	AUTO(string) char *untrusted = find_untrusted(launch);
	AUTO(string) char *word = untrusted ? text_quote(untrusted) : NULL;

	if (unused)
		print_notice("%s; if that is meant, add: --no-project", unused);
	if (untrusted)
		print_notice(
			"%s is not trusted, so it is not used; read it, and then: pinwrap trust %s",
			untrusted, word);
}

void surroundings_print_policies(const struct launch *launch)
{
	if (isatty(STDERR_FILENO))
		print_policies(launch);
}

static void print_repository(const struct launch *launch)
{
	AUTO(string) char *line = surroundings_repository(launch);

	if (line)
		print_notice("%s", line);
}

static bool is_git(const char *program)
{
	return strcmp(path_name(program), "git") == 0;
}

void surroundings_print_before(const struct launch *launch, const char *program)
{
	bool on_terminal = isatty(STDERR_FILENO);

	if (on_terminal)
		print_policies(launch);
	if (on_terminal || is_git(program))
		print_repository(launch);
}

void surroundings_print_after(const struct launch *launch, const char *program,
			      const struct outcome *outcome)
{
	if (outcome->status == OUTCOME_EXITED && outcome->exit_code == GIT_FATAL &&
	    !is_git(program) && !isatty(STDERR_FILENO))
		print_repository(launch);
}
