#include "launcher/report/results.h"

#include <unistd.h>

#include "base/fd.h"
#include "base/path.h"
#include "launcher/report/destination.h"
#include "launcher/tree/collect.h"

int results_attach(const struct policy *policy, int root, int *workspace, struct error *error)
{
	const char *target = policy->workspace.mount.target;

	if (policy->output.collect.count == 0)
		return 0;
	*workspace = fd_open(root, target + 1, O_PATH | O_DIRECTORY);
	if (*workspace < 0)
		return error_errno(error, ERROR_IO, "can't open %s in the sandbox", target);
	return 0;
}

static int collect_nothing(const struct output_policy *policy, const struct output *output,
			   struct outcome *outcome, struct error *error)
{
	const char *destination = policy->collect_to.value;

	if (mkdirat(output_collect_parent(output), path_name(destination), S_IRWXU) < 0)
		return destination_fault(destination, "the collected files", error);
	VEC_EACH (rule, &policy->collect)
		VEC_PUSH(&outcome->collected,
			 (struct result_file){ .path = xstrdup(rule->text),
					       .reason = "the workspace can't be read" });
	return 0;
}

int results_collect(const struct policy *policy, const struct output *output, int workspace,
		    struct outcome *outcome, struct error *error)
{
	const char *destination = policy->output.collect_to.value;
	AUTO(strings) struct strings paths = { 0 };
	AUTO(collected) struct collected collected = { 0 };

	if (workspace < 0)
		return 0;
	if (faccessat(workspace, ".", R_OK | X_OK, AT_EACCESS) < 0 && errno == EACCES)
		return collect_nothing(&policy->output, output, outcome, error);
	VEC_EACH (rule, &policy->output.collect)
		strings_add(&paths, rule->text);

	struct place from = { workspace, "", policy->workspace.mount.target };
	struct place to = { output_collect_parent(output), path_name(destination), destination };

	if (collect_paths(from, &paths, policy->output.collect_size.value, to, &collected, error) <
	    0)
		return -1;
	VEC_EACH (file, &collected.files)
		VEC_PUSH(&outcome->collected, (struct result_file){ .path = STEAL(file->path),
								    .digest = STEAL(file->digest),
								    .size = file->size });
	VEC_EACH (omission, &collected.omissions.list)
		VEC_PUSH(&outcome->collected, (struct result_file){ .path = STEAL(omission->path),
								    .reason = omission->reason });
	return 0;
}
