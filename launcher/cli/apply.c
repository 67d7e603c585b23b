#include "launcher/draft/apply.h"

#include <unistd.h>

#include "launcher/cli/branch.h"
#include "launcher/cli/drafts.h"
#include "launcher/cli/interactive.h"
#include "launcher/cli/print.h"
#include "launcher/cli/selection-flags.h"
#include "launcher/draft/preflight.h"

static const struct flag flags[] = {
	{ "interactive", 'i', NULL, "show each change, and ask whether to apply it" },
	{ "branch", 0, "NAME", "bring the draft's commits to this new branch, and no file" },
	{ "digest", 0, "DIGEST", "only if the changes are those that \"diff --digest\" saw" },
	{ "within", 0, "PATH",
	  "only if all changes are in this part of the workspace; repeatable" },
	{ "existing-only", 0, NULL, "only if all changes are edits of existing files" },
	{ "allow-links", 0, NULL, "accept links that lead out of the workspace" },
	{ "allow-new", 0, NULL, "accept new paths in directories that changed during the run" },
	{ "allow-undo", 0, NULL, "accept changes that undo your later commits" },
	{ "json", 0, NULL, "print what was applied as JSON" },
	{ 0 },
};

static void print_result(const struct draft *draft, const struct changes *changes, bool as_json)
{
	struct draft_summary summary = changes_count(changes);

	if (as_json) {
		print_json(drafts_json(draft, changes));
		return;
	}
	drafts_print_left_out(changes);
	if (isatty(STDERR_FILENO))
		print_notice("applied draft %s to %s: %zu added, %zu changed, %zu deleted",
			     draft->name, draft->workspace_path, summary.added, summary.modified,
			     summary.deleted);
	drafts_print_ignored(changes, "they were applied too");
	if (changes->unselected > 0)
		print_notice("draft %s is kept, with %zu more change%s", draft->name,
			     changes->unselected, changes->unselected == 1 ? "" : "s");
	if (summary.holds_commits)
		drafts_print_commits(draft, "is kept, as it holds commits");
}

static int run(const struct arguments *arguments, struct error *error)
{
	AUTO(draft) struct draft *draft = NULL;
	AUTO(changes) struct changes changes = { 0 };
	AUTO(strings) struct strings within = { 0 };
	AUTO(strings) struct strings notices = { 0 };
	const struct preflight_options options = {
		.digest = arguments_value(arguments, "digest"),
		.within = &within,
		.existing_only = arguments_have(arguments, "existing-only"),
		.allow_links = arguments_have(arguments, "allow-links"),
		.allow_new = arguments_have(arguments, "allow-new"),
		.allow_undo = arguments_have(arguments, "allow-undo"),
	};
	bool asks = arguments_have(arguments, "interactive");

	arguments_values(arguments, "within", &within);
	if (arguments_have(arguments, "branch"))
		return branch_apply(arguments, &options, error);
	if ((asks && interactive_check(error) < 0) ||
	    selection_flags_load(arguments, false, &draft, &changes, error) < 0 ||
	    (asks && interactive_choose(draft, &changes, error) < 0) ||
	    preflight_check(draft, &changes, &options, error) < 0)
		return -1;

	int result = apply_changes(draft, &changes, &notices, error);

	drafts_print_notices(&notices);
	if (result == 0)
		print_result(draft, &changes, arguments_have(arguments, "json"));
	return result;
}

const struct command command_apply = {
	.name = "apply",
	.operands = "DRAFT [PATH...]",
	.summary = "Bring a draft's changes into the real tree",
	.details =
		"Applies all of the selected changes or none. The others stay in the draft, which is\n"
		"removed once nothing is left in it. Refuses if the workspace has changed a path that\n"
		"the draft changes, unless --merge can keep both edits.\n",
	.flags = { selection_flags, flags },
	.min_operands = 1,
	.max_operands = SIZE_MAX,
	.run = run,
};
