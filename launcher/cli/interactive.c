#include "launcher/cli/interactive.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "base/fd.h"
#include "base/path.h"
#include "base/process.h"
#include "base/text.h"
#include "launcher/cli/pager.h"
#include "launcher/cli/print.h"
#include "launcher/draft/conflict.h"
#include "launcher/draft/patch.h"

enum answer {
	ANSWER_YES = 'y',
	ANSWER_NO = 'n',
	ANSWER_ALL = 'a',
	ANSWER_DONE = 'd',
	ANSWER_QUIT = 'q',
};

int interactive_check(struct error *error)
{
	if (isatty(STDIN_FILENO) && isatty(STDOUT_FILENO))
		return 0;
	error_set(error, ERROR_USAGE, "--interactive needs a terminal");
	return error_hint(error, "name the paths, or use --exclude or --no-ignored");
}

/* From `first` to `last`: a change, after the directories that come or go with it. */
static int show(const struct draft *draft, const struct changes *changes, struct change *first,
		const struct change *last, struct error *error)
{
	const struct change *end = changes->list.items + changes->list.count;
	const char *replaced = changes_status(last) == 'T' ? last->path : NULL;
	struct changes part = *changes;

	/* Without what is in it, the patch would call the directory empty. */
	while (replaced && last + 1 < end && path_within(last[1].path, replaced))
		last++;
	part.list.items = first;
	part.list.count = (size_t)(last - first) + 1;

	AUTO(fd) int patch = patch_make(draft, &part, PATCH_READABLE, error);
	AUTO(string) char *path = process_safe_path(draft->workspace_path);

	return patch < 0 ? -1 : pager_show(patch, path, error);
}

static enum answer ask(const struct change *change, size_t number, size_t total)
{
	static const char *const words[] = { "yes", "no", "all", "done", "quit" };
	AUTO(string) char *path = text_escape(change->path);
	AUTO(string) char *line = NULL;
	size_t capacity = 0;

	for (;;) {
		printf("(%zu/%zu) Apply %c %s%s [y,n,a,d,q,?]? ", number, total,
		       changes_status(change), path, changes_is_directory(change) ? "/" : "");
		fflush(stdout);
		if (getline(&line, &capacity, stdin) < 0)
			return ANSWER_QUIT;

		size_t length = strcspn(line, " \t\r\n");

		for (size_t i = 0; i < ARRAY_SIZE(words); i++)
			if (length > 0 && strncasecmp(line, words[i], length) == 0)
				return (enum answer)words[i][0];
		puts("y - apply this change\n"
		     "n - leave it in the draft\n"
		     "a - apply this one and all later ones\n"
		     "d - done: apply those that you took, and leave the others\n"
		     "q - quit, and apply nothing");
	}
}

/* A mere doubt is for its flag to decide. */
static bool is_blocked(const struct change *change)
{
	if (!change->conflict || conflict_is_doubt(change->conflict))
		return false;
	print_notice("conflict: %s %s; it stays in the draft", change->path,
		     conflict_text(change->conflict));
	return true;
}

int interactive_choose(const struct draft *draft, struct changes *changes, struct error *error)
{
	struct draft_summary summary = changes_count(changes);
	size_t number = 0, total = summary.added + summary.modified + summary.deleted;
	struct change *first = changes->list.items;
	enum answer answer = ANSWER_NO;
	const char *declined = NULL; /* a path that is not to become a directory */

	VEC_EACH (change, &changes->list) {
		bool stands_alone = changes_stands_alone(changes, change);

		number += stands_alone;
		change->is_deselected = answer == ANSWER_DONE ||
					(declined && path_within(change->path, declined)) ||
					is_blocked(change);
		if (stands_alone && !change->is_deselected && answer != ANSWER_ALL) {
			if (show(draft, changes, first, change, error) < 0)
				return -1;
			answer = ask(change, number, total);
			change->is_deselected = answer == ANSWER_NO || answer == ANSWER_DONE;
		}
		if (answer == ANSWER_QUIT)
			return error_set(error, ERROR_DRAFT_REFUSED,
					 "you quit, so nothing was applied");
		if (change->is_deselected && change->before.type != NODE_DIRECTORY &&
		    !(declined && path_within(change->path, declined)))
			declined = change->path;
		if (stands_alone)
			first = change + 1;
	}
	changes_narrow(changes);
	return 0;
}
