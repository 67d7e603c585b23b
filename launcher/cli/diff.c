#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "base/fd.h"
#include "launcher/cli/branch.h"
#include "launcher/cli/drafts.h"
#include "launcher/cli/print.h"
#include "launcher/cli/selection-flags.h"
#include "launcher/draft/conflict.h"
#include "launcher/draft/differ.h"
#include "launcher/draft/merge.h"
#include "launcher/draft/patch.h"

static const struct flag forms[] = {
	{ "stat", 0, NULL, "show how much each file changes" },
	{ "name-status", 0, NULL, "show each changed path with A, M, D or T" },
	{ "digest", 0, NULL, "print the digest of the changes, for \"apply --digest\"" },
	{ "text", 'a', NULL, "show binary files as text" },
	{ "json", 0, NULL, "print the changes and their digest as JSON" },
	{ 0 },
};

static const struct flag flags[] = {
	{ "branch", 0, NULL, "show the commits that were made in the draft" },
	{ 0 },
};

static int check_one_form(const struct arguments *arguments, struct error *error)
{
	const char *form = NULL;

	for (const struct flag *flag = forms; flag->name; flag++) {
		/* The JSON holds all that the short forms say. */
		if (!arguments_have(arguments, flag->name) || strcmp(flag->name, "json") == 0)
			continue;
		if (form)
			return error_set(error, ERROR_USAGE, "--%s and --%s don't go together",
					 form, flag->name);
		form = flag->name;
	}
	return 0;
}

static enum patch_form choose_form(const struct arguments *arguments, bool on_terminal)
{
	if (arguments_have(arguments, "stat"))
		return PATCH_STAT;
	if (arguments_have(arguments, "name-status"))
		return PATCH_NAME_STATUS;
	if (arguments_have(arguments, "text"))
		return PATCH_TEXT;
	return on_terminal ? PATCH_READABLE : PATCH_FULL;
}

/* Whoever pipes the patch into git apply does not see its remarks. */
static void print_withheld(const struct changes *changes)
{
	VEC_EACH (change, &changes->list) {
		const char *reason = differ_withholds(change);

		if (reason && !change->conflict)
			print_notice("not in the patch: %s (%s)", change->path, reason);
	}
}

static int show(const struct draft *draft, const struct changes *changes, enum patch_form form,
		struct error *error)
{
	AUTO(fd) int patch = patch_make(draft, changes, form, error);

	if (patch < 0)
		return -1;
	if (form == PATCH_FULL)
		print_withheld(changes);
	return drafts_show(draft, patch, error);
}

static void print_afterword(const struct draft *draft, const struct changes *changes,
			    const struct arguments *arguments)
{
	AUTO(string) char *digest = changes_digest(changes);
	AUTO(string) char *selection = selection_flags_text(arguments);
	bool applies = changes->list.count > 0, could_merge = false;

	drafts_print_left_out(changes);
	drafts_print_ignored(changes, "--no-ignored leaves them out");
	if (changes->baselines.upper.holds_commits)
		drafts_print_commits(draft, "holds commits");
	VEC_EACH (change, &changes->list) {
		if (change->conflict)
			print_notice("conflict: %s %s", change->path,
				     conflict_text(change->conflict));
		applies &= !change->conflict;
		could_merge |= merge_could_help(change);
	}
	if (could_merge && !arguments_have(arguments, "merge"))
		print_notice(
			"this patch would undo the workspace's edits there; --merge keeps both");
	if (applies && isatty(STDOUT_FILENO))
		print_notice("to apply exactly this: pinwrap apply %s%s --digest %s", draft->name,
			     selection, digest);
}

static int run(const struct arguments *arguments, struct error *error)
{
	AUTO(draft) struct draft *draft = NULL;
	AUTO(changes) struct changes changes = { 0 };
	enum patch_form form = choose_form(arguments, isatty(STDOUT_FILENO));

	if (check_one_form(arguments, error) < 0)
		return -1;
	if (arguments_have(arguments, "branch"))
		return branch_diff(arguments, form, error);
	if (selection_flags_load(arguments, true, &draft, &changes, error) < 0)
		return -1;
	if (arguments_have(arguments, "json")) {
		print_json(drafts_json(draft, &changes));
	} else if (arguments_have(arguments, "digest")) {
		AUTO(string) char *digest = changes_digest(&changes);

		print_line("%s", digest);
	} else {
		if (show(draft, &changes, form, error) < 0)
			return -1;
		print_afterword(draft, &changes, arguments);
	}
	return 0;
}

const struct command command_diff = {
	.name = "diff",
	.operands = "DRAFT [PATH...]",
	.summary = "Show what a draft would change",
	.details =
		"Prints a patch against the real tree that \"git apply\" takes. On a terminal it is\n"
		"coloured and paged. Conflicts, and what is left out, go to standard error.\n",
	.flags = { selection_flags, flags, forms },
	.min_operands = 1,
	.max_operands = SIZE_MAX,
	.run = run,
};
