#include "launcher/report/results.h"

#include "base/fd.h"
#include "base/path.h"
#include "launcher/tree/collect.h"

int results_attach(struct results *results, const struct policy *policy, int root,
		   struct error *error)
{
	VEC_EACH (rule, &policy->output.collect) {
		bool is_absolute = rule->text[0] == '/';
		const char *top = is_absolute ? "/" : policy->workspace.mount.target;
		int *fd = is_absolute ? &results->root : &results->workspace;

		if (*fd < 0)
			*fd = fd_open_in_root(root, top, O_PATH | O_DIRECTORY);
		if (*fd < 0)
			return error_errno(error, ERROR_IO, "can't open %s in the sandbox", top);
	}
	return 0;
}

/* `top` makes a path read as the policy has it. */
static void record(struct collection *source, const char *top, struct outcome *outcome)
{
	VEC_EACH (file, &source->files)
		VEC_PUSH(&outcome->collected,
			 (struct result_file){ .path = xasprintf("%s%s", top, file->path),
					       .digest = STEAL(file->digest),
					       .size = file->size });
	VEC_EACH (omission, &source->omissions.list)
		VEC_PUSH(&outcome->collected,
			 (struct result_file){ .path = xasprintf("%s%s", top, omission->path),
					       .reason = omission->reason });
}

int results_collect(const struct results *results, const struct policy *policy,
		    const struct output *output, struct outcome *outcome, struct error *error)
{
	const char *destination = policy->output.collect_to.value;

	if (results->root < 0 && results->workspace < 0)
		return 0;

	/* The root goes first, so that no file in the workspace can pass for one of its results. */
	struct collection sources[COLLECT_SOURCES] = {
		{ .top = { results->root, "", "/" } },
		{ .top = { results->workspace, "", policy->workspace.mount.target } },
	};
	struct place to = { output_collect_parent(output), path_name(destination), destination };

	VEC_EACH (rule, &policy->output.collect) {
		if (rule->text[0] == '/')
			strings_add(&sources[0].wanted, rule->text[1] ? rule->text + 1 : ".");
		else
			strings_add(&sources[1].wanted, rule->text);
	}

	int result = collect_paths(sources, policy->output.collect_size.value, to, error);

	for (size_t i = 0; i < COLLECT_SOURCES; i++) {
		if (result == 0)
			record(&sources[i], i == 0 ? "/" : "", outcome);
		collection_cleanup(&sources[i]);
	}
	return result;
}

void results_cleanup(struct results *results)
{
	fd_cleanup(&results->root);
	fd_cleanup(&results->workspace);
}
