#include "launcher/draft/apply.h"

#include <unistd.h>

#include "launcher/cli/drafts.h"
#include "launcher/cli/print.h"
#include "launcher/draft/preflight.h"
#include "launcher/draft/review.h"

static const struct flag flags[] = {
	{ "digest", 0, "DIGEST", "only if the changes are those that \"diff --digest\" saw" },
	{ "within", 0, "PATH",
	  "only if all changes are in this part of the workspace; repeatable" },
	{ "existing-only", 0, NULL, "only if all changes are edits of existing files" },
	{ "allow-links", 0, NULL, "accept links that lead out of the workspace" },
	{ "allow-new", 0, NULL, "accept new paths in directories that changed during the run" },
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
	};

	arguments_values(arguments, "within", &within);
	drafts_recover();
	if (review_load(arguments->operands.items[0], &draft, &changes, error) < 0 ||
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
	.operands = "DRAFT",
	.summary = "Bring a draft's changes into the real tree",
	.details =
		"Applies all of the changes or none, and removes the draft. Refuses if the workspace\n"
		"has changed a path that the draft changes.\n",
	.flags = { flags },
	.min_operands = 1,
	.max_operands = 1,
	.run = run,
};
