#include "launcher/git/run.h"

#include <string.h>

#include "base/fd.h"
#include "base/path.h"
#include "base/text.h"
#include "launcher/git/place.h"

enum {
	MAX_COMMANDS = 1000,
	LONGEST_COMMAND = 4096,
};

int git_run_open(const struct git_run *run, const char *path, int flags)
{
	AUTO(string) char *inside = git_place_inside(run->plan->sources, path);

	return fd_open(run->root, path_below(inside, "/"), flags);
}

const struct mount_op *git_run_op(const struct git_run *run, const char *path, enum op_kind kind)
{
	AUTO(string) char *inside = git_place_inside(run->plan->sources, path);
	const struct mount_op *op = plan_deciding(run->plan, inside);

	return op && op->kind == kind && !op->source->rule && strcmp(op->target, inside) == 0
		       ? op
		       : NULL;
}

void git_run_watch_at(struct git_run *run, struct notify_paths *paths, int top, const char *path)
{
	strings_add(&run->watched, path);
	VEC_PUSH(&paths->list,
		 (struct notify_path){ top, run->watched.items[run->watched.count - 1], true });
}

void git_run_watch(struct git_run *run, struct notify_paths *paths, const char *path)
{
	const struct source *workspace = run->plan->sources->workspace;
	const struct source *tree =
		path_within(path, workspace->path)
			? workspace
			: sources_find(run->plan->sources, run->git->layout.common);

	if (source_is_live(tree) && path_within(path, tree->path))
		git_run_watch_at(run, paths, tree->fd, path_below(path, tree->path));
}

void git_run_say(struct git_run *run, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	strings_take(&run->notices, xvasprintf(format, arguments));
	va_end(arguments);
}

void git_run_say_command(struct git_run *run, const char *directory, const char *arguments)
{
	AUTO(string) char *word = text_quote(directory);

	if (strcmp(directory, run->git->policy->directory) == 0)
		git_run_say(run, "  git %s", arguments);
	else
		git_run_say(run, "  git -C %s %s", word, arguments);
}

void git_run_say_changes(struct git_run *run, const char *directory, struct git_changes *changes)
{
	AUTO(strings) struct strings commands = { 0 };
	struct git_change *lfs_format = git_changes_get(changes, "lfs.repositoryformatversion");
	size_t said = 0;

	/* LFS writes it whenever it is missing, on the host too. */
	if (lfs_format)
		git_change_settle(lfs_format);
	git_changes_to_commands(changes, &commands);
	if (commands.count == 0)
		return;
	git_run_say(
		run,
		"these changes to git's config were not kept, as a setting can run a program or redirect a push; run those that you want:");
	VEC_EACH (command, &commands)
		if (said < MAX_COMMANDS && strlen(*command) <= LONGEST_COMMAND) {
			git_run_say_command(run, directory, *command);
			said++;
		}
	if (said < commands.count)
		git_run_say(run, "and %zu more, too many or too long to show",
			    commands.count - said);
}
