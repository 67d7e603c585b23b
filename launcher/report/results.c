#include "launcher/report/results.h"

#include <unistd.h>

#include "base/fd.h"
#include "base/path.h"
#include "launcher/report/destination.h"
#include "launcher/tree/collect.h"

/* The copy would find this out too, but only after the run. */
static int check_destination(const struct job *job, struct error *error)
{
	const struct mount_rule *workspace = &job->policy->workspace.mount;
	const struct text_setting *destination = &job->policy->output.collect_to;

	VEC_EACH (rule, &job->policy->output.collect) {
		AUTO(string) char *path = path_join(workspace->source, rule->text);

		if (!path_within(destination->value, path))
			continue;
		error_set(error, ERROR_POLICY_CONFLICT,
			  "collect-to lies in %s, which is to be collected", path);
		error_hint(error, "name a directory outside it");
		error_path(error, destination->value);
		return error_at(error, destination->from.origin);
	}
	return 0;
}

int results_attach(const struct job *job, int root, int *workspace, struct error *error)
{
	const char *target = job->policy->workspace.mount.target;

	if (job->policy->output.collect.count == 0)
		return 0;
	if (check_destination(job, error) < 0)
		return -1;
	*workspace = fd_open(root, target + 1, O_PATH | O_DIRECTORY);
	if (*workspace < 0)
		return error_errno(error, ERROR_IO, "can't open %s in the sandbox", target);
	return 0;
}

static int collect_nothing(const struct job *job, struct outcome *outcome, struct error *error)
{
	const struct output_policy *policy = &job->policy->output;
	const char *destination = policy->collect_to.value;

	if (mkdirat(output_collect_parent(job->output), path_name(destination), S_IRWXU) < 0)
		return destination_fault(destination, "the collected files", error);
	VEC_EACH (rule, &policy->collect)
		VEC_PUSH(&outcome->collected,
			 (struct result_file){ .path = xstrdup(rule->text),
					       .reason = "the workspace can't be read" });
	return 0;
}

int results_collect(const struct job *job, int workspace, struct outcome *outcome,
		    struct error *error)
{
	const struct output_policy *policy = &job->policy->output;
	const char *destination = policy->collect_to.value;
	AUTO(strings) struct strings paths = { 0 };
	AUTO(collected) struct collected collected = { 0 };

	if (workspace < 0)
		return 0;
	if (faccessat(workspace, ".", R_OK | X_OK, AT_EACCESS) < 0 && errno == EACCES)
		return collect_nothing(job, outcome, error);
	VEC_EACH (rule, &policy->collect)
		strings_add(&paths, rule->text);

	struct place from = { workspace, "", job->policy->workspace.mount.target };
	struct place to = { output_collect_parent(job->output), path_name(destination),
			    destination };

	if (collect_paths(from, &paths, policy->collect_size.value, to, &collected, error) < 0)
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
