#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "base/fd.h"
#include "base/process.h"
#include "launcher/cli/drafts.h"
#include "launcher/cli/pager.h"
#include "launcher/cli/print.h"
#include "launcher/draft/conflict.h"
#include "launcher/draft/differ.h"
#include "launcher/draft/lock.h"
#include "launcher/draft/patch.h"
#include "launcher/draft/review.h"

static const struct flag flags[] = {
	{ "stat", 0, NULL, "show how much each file changes" },
	{ "name-status", 0, NULL, "show each changed path with A, M, D or T" },
	{ "digest", 0, NULL, "print the digest of the changes, for \"apply --digest\"" },
	{ "text", 'a', NULL, "show binary files as text" },
	{ "json", 0, NULL, "print the changes and their digest as JSON" },
	{ 0 },
};

static int check_one_form(const struct arguments *arguments, struct error *error)
{
	const char *form = NULL;

	for (const struct flag *flag = flags; flag->name; flag++) {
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

static int copy_out(int patch, struct error *error)
{
	char chunk[65536];
	ssize_t length;

	for (off_t at = 0; (length = pread(patch, chunk, sizeof(chunk), at)) > 0; at += length)
		fwrite(chunk, 1, (size_t)length, stdout);
	return length < 0 ? error_errno(error, ERROR_IO, "can't read the patch") : 0;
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

static int show(struct draft *draft, const struct changes *changes,
		const struct arguments *arguments, struct error *error)
{
	bool on_terminal = isatty(STDOUT_FILENO);
	enum patch_form form = choose_form(arguments, on_terminal);
	AUTO(fd) int patch = patch_make(draft, changes, form, error);
	AUTO(string) char *path = process_safe_path(draft->workspace_path);

	if (patch < 0)
		return -1;
	/* The reader may take an hour, or be a run in this very draft. */
	lock_release(draft);
	if (form == PATCH_FULL)
		print_withheld(changes);
	return on_terminal ? pager_show(patch, path, error) : copy_out(patch, error);
}

static void print_afterword(const struct draft *draft, const struct changes *changes)
{
	AUTO(string) char *digest = changes_digest(changes);
	bool applies = changes->list.count > 0;

	fflush(stdout);
	drafts_print_left_out(changes);
	if (changes->baselines.upper.holds_commits)
		drafts_print_commits(draft, "holds commits");
	VEC_EACH (change, &changes->list) {
		if (change->conflict)
			print_notice("conflict: %s %s", change->path,
				     conflict_text(change->conflict));
		applies &= !change->conflict;
	}
	if (applies && isatty(STDOUT_FILENO))
		print_notice("to apply exactly this: pinwrap apply %s --digest %s", draft->name,
			     digest);
}

static int run(const struct arguments *arguments, struct error *error)
{
	AUTO(draft) struct draft *draft = NULL;
	AUTO(changes) struct changes changes = { 0 };

	if (check_one_form(arguments, error) < 0)
		return -1;
	drafts_recover();
	if (review_load(arguments->operands.items[0], &draft, &changes, error) < 0)
		return -1;
	if (arguments_have(arguments, "json")) {
		print_json(drafts_json(draft, &changes));
	} else if (arguments_have(arguments, "digest")) {
		AUTO(string) char *digest = changes_digest(&changes);

		print_line("%s", digest);
	} else {
		if (show(draft, &changes, arguments, error) < 0)
			return -1;
		print_afterword(draft, &changes);
	}
	return 0;
}

const struct command command_diff = {
	.name = "diff",
	.operands = "DRAFT",
	.summary = "Show what a draft would change",
	.details =
		"Prints a patch against the real tree that \"git apply\" takes. On a terminal it is\n"
		"coloured and paged. Conflicts, and what is left out, go to standard error.\n",
	.flags = { flags },
	.min_operands = 1,
	.max_operands = 1,
	.run = run,
};
