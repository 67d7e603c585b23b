#include <stdint.h>

#include "launcher/cli/command.h"
#include "launcher/cli/drafts.h"
#include "launcher/cli/print.h"
#include "launcher/draft/discard.h"
#include "launcher/mount/home.h"

static const struct flag flags[] = {
	{ "home", 0, "NAME", "remove a kept home; repeatable" },
	{ 0 },
};

static void add_lines(const struct changes *changes, bool ignored, struct strings *lines)
{
	VEC_EACH (change, &changes->list)
		if (change->entry->is_ignored == ignored && changes_stands_alone(changes, change))
			strings_take(lines,
				     xasprintf("%c %s%s", changes_status(change), change->path,
					       changes_is_directory(change) ? "/" : ""));
}

static void print_dropped(const char *name, const struct changes *changes)
{
	struct draft_summary summary = changes_count(changes);
	AUTO(strings) struct strings lines = { 0 };

	add_lines(changes, false, &lines);
	VEC_EACH (path, &changes->baselines.upper.closed)
		strings_take(&lines, xasprintf("? %s", *path));
	/* Last, or a build would crowd out the edits. */
	add_lines(changes, true, &lines);
	drafts_print_some("dropped:", &lines);
	print_notice("discarded draft %s: %zu added, %zu changed, %zu deleted%s", name,
		     summary.added, summary.modified, summary.deleted,
		     summary.holds_commits ? ", and commits" : "");
}

static int discard(const char *name, struct error *error)
{
	AUTO(discarded) struct discarded discarded = { 0 };
	int result = discard_draft(name, &discarded, error);

	if (discarded.gave_up_apply)
		print_notice(
			"gave up the unfinished apply of draft %s; the files named above stay as they are",
			name);
	if (discarded.existed && discarded.is_known)
		print_dropped(name, &discarded.changes);
	else if (discarded.existed)
		print_notice("discarded draft %s, whose changes could not be listed", name);
	return result;
}

static int run(const struct arguments *arguments, struct error *error)
{
	AUTO(strings) struct strings homes = { 0 };
	int result = 0;

	arguments_values(arguments, "home", &homes);
	if (homes.count + arguments->operands.count == 0) {
		error_set(error, ERROR_USAGE, "discard needs a DRAFT, or --home NAME");
		return error_hint(error, "\"pinwrap list\" shows the drafts and the kept homes");
	}
	drafts_recover();
	VEC_EACH (name, &arguments->operands)
		result |= discard(*name, error);
	VEC_EACH (name, &homes)
		result |= home_remove(*name, error);
	return result;
}

const struct command command_discard = {
	.name = "discard",
	.operands = "[DRAFT...]",
	.summary = "Drop a draft and all of its changes, or a kept home",
	.flags = { flags },
	.max_operands = SIZE_MAX,
	.run = run,
};
