#include "launcher/cli/branch.h"

#include <unistd.h>

#include "base/fd.h"
#include "launcher/cli/drafts.h"
#include "launcher/cli/print.h"
#include "launcher/cli/selection-flags.h"
#include "launcher/draft/commits.h"

/* Empty when zeroed. */
struct branch {
	struct draft *draft;
	struct commits commits;
	struct leftovers leftovers;
	struct strings protected; /* of the paths that the commits change */
};

static void branch_cleanup(struct branch *branch)
{
	strings_cleanup(&branch->protected);
	leftovers_cleanup(&branch->leftovers);
	commits_cleanup(&branch->commits);
	draft_cleanup(&branch->draft);
}

static int load(const struct arguments *arguments, struct branch *branch, struct error *error)
{
	static const char *const others[] = { "interactive", "existing-only", "allow-links",
					      "allow-new",   "allow-undo",    NULL };
	AUTO(changes) struct changes changes = { 0 };

	if (selection_flags_refuse(arguments, others, error) < 0)
		return -1;
	drafts_recover();
	if (review_open(arguments->operands.items[0], true, &branch->draft, error) < 0 ||
	    review_prepare_views(branch->draft, &changes, error) < 0 ||
	    commits_load(branch->draft, &branch->commits, error) < 0)
		return -1;
	VEC_EACH (path, &branch->commits.paths)
		if (protected_covers(&branch->commits.protected, *path))
			strings_add(&branch->protected, *path);
	return commits_find_leftovers(branch->draft, &branch->commits, &changes, &branch->leftovers,
				      error);
}

static json_t *branch_json(const struct branch *branch)
{
	const struct commits *commits = &branch->commits;
	AUTO(string) char *digest = commits_digest(commits);
	json_t *list = json_array();

	for (size_t i = 0; i < commits->ids.count; i++)
		json_array_append_new(list,
				      json_pack("{ssso}", "id", commits->ids.items[i], "subject",
						json_text(commits->subjects.items[i])));
	return json_pack("{sssosssosososososo}", "draft", branch->draft->name, "workspace",
			 json_text(branch->draft->workspace_path), "digest", digest, "commits",
			 list, "paths", json_texts(&commits->paths), "protected",
			 json_texts(&branch->protected), "uncommitted",
			 json_texts(&branch->leftovers.uncommitted), "other_branches",
			 json_texts(&branch->leftovers.branches), "other_repositories",
			 json_texts(&branch->leftovers.repositories));
}

static void print_remarks(const struct branch *branch)
{
	const char *name = branch->draft->name;

	VEC_EACH (path, &branch->protected)
		print_notice("warning: a commit changes %s, which the sandbox protected", *path);
	if (!branch->commits.knows_protected)
		print_notice(
			"warning: draft %s does not say which paths were protected; one more run in it records them",
			name);
	drafts_print_some("not committed, and only in the draft:", &branch->leftovers.uncommitted);
	VEC_EACH (other, &branch->leftovers.branches)
		print_notice("%s has commits that are not taken, and only in the draft", *other);
	VEC_EACH (other, &branch->leftovers.repositories)
		print_notice(
			"the repository in %s has commits that --branch can't take, and only in the draft",
			*other);
}

int branch_diff(const struct arguments *arguments, enum patch_form form, struct error *error)
{
	AUTO(branch) struct branch branch = { 0 };

	if (load(arguments, &branch, error) < 0)
		return -1;

	AUTO(string) char *digest = commits_digest(&branch.commits);

	if (arguments_have(arguments, "json")) {
		print_json(branch_json(&branch));
		return 0;
	}
	if (arguments_have(arguments, "digest")) {
		print_line("%s", digest);
		return 0;
	}

	AUTO(fd) int text = commits_show(&branch.commits, form, error);

	if (text < 0 || drafts_show(branch.draft, text, error) < 0)
		return -1;
	print_remarks(&branch);
	if (branch.commits.ids.count == 0)
		print_notice("draft %s has no commit that the workspace lacks", branch.draft->name);
	else if (isatty(STDOUT_FILENO))
		print_notice("to take exactly these: pinwrap apply %s --branch %s --digest %s",
			     branch.draft->name, branch.draft->name, digest);
	return 0;
}

int branch_apply(const struct arguments *arguments, const struct preflight_options *options,
		 struct error *error)
{
	AUTO(branch) struct branch branch = { 0 };
	const char *name = arguments_value(arguments, "branch");

	if (load(arguments, &branch, error) < 0 ||
	    commits_apply(branch.draft, &branch.commits, name, options, error) < 0)
		return -1;
	if (arguments_have(arguments, "json")) {
		json_t *object = branch_json(&branch);

		json_object_set_new(object, "branch", json_text(name));
		print_json(object);
		return 0;
	}
	print_remarks(&branch);
	if (isatty(STDERR_FILENO))
		print_notice("branch %s has the draft's %zu commit%s; draft %s stays", name,
			     branch.commits.ids.count, branch.commits.ids.count == 1 ? "" : "s",
			     branch.draft->name);
	return 0;
}
