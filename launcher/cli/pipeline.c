#include "launcher/cli/pipeline.h"

#include <string.h>

#include "base/path.h"
#include "launcher/bwrap/locate.h"
#include "launcher/cli/policy-flags.h"
#include "launcher/cli/print.h"
#include "launcher/launch/capabilities.h"
#include "launcher/launch/pin.h"
#include "launcher/mount/protect.h"
#include "launcher/net/network.h"
#include "launcher/seccomp/seccomp.h"

const struct flag pipeline_flags[] = {
	{ "draft", 0, "NAME", "keep the changes to the workspace apart, for review" },
	{ "report", 0, "FILE", "write how the run ended, as JSON" },
	{ "label", 0, "KEY=VALUE", "add this to the report" },
	{ 0 },
};

static int read_labels(struct pipeline *pipeline, const struct arguments *arguments,
		       struct error *error)
{
	AUTO(strings) struct strings given = { 0 };
	int result = 0;

	arguments_values(arguments, "label", &given);
	VEC_EACH (label, &given) {
		if (strchr(*label, '=') && **label != '=') {
			strings_add(&pipeline->labels, *label);
		} else {
			error_set(error, ERROR_USAGE, "--label takes KEY=VALUE, not \"%s\"",
				  *label);
			result = error_hint(error, "as in --label task=17");
		}
	}
	return result;
}

int pipeline_load(struct pipeline *pipeline, const struct arguments *arguments, struct error *error)
{
	int result = read_labels(pipeline, arguments, error);

	result |= policy_from_arguments(arguments, &pipeline->policy, error);
	if (!pipeline->policy)
		return -1;
	result |= network_check(&pipeline->policy->network, error);
	return result | seccomp_filter_check(&pipeline->policy->seccomp, error);
}

/* Each mount takes two descriptors, and the usual soft limit is 1,024. */
static void raise_file_limit(struct pipeline *pipeline)
{
	getrlimit(RLIMIT_NOFILE, &pipeline->files);
	setrlimit(RLIMIT_NOFILE,
		  &(struct rlimit){ pipeline->files.rlim_max, pipeline->files.rlim_max });
}

static int fit_draft(struct pipeline *pipeline, const char *name, bool is_real, struct error *error)
{
	const struct source *workspace = pipeline->sources->workspace;

	if (is_real ? draft_open(name, workspace->fd, workspace->path, &pipeline->draft, error)
		    : draft_peek(name, workspace->path, &pipeline->draft, error))
		return -1;
	pipeline->overlay.upper = draft_upper_path(pipeline->draft);
	pipeline->overlay.work = draft_work_path(pipeline->draft);
	return overlay_fit(&pipeline->overlay, pipeline->plan, error);
}

/* A report that the sandbox could write must exist, so that there is a file to protect. */
static int protect_outputs(struct pipeline *pipeline, const struct arguments *arguments,
			   struct error *error)
{
	const struct policy *policy = pipeline->policy;
	const char *const named[] = { policy->output.stdout_file.value,
				      policy->output.stderr_file.value,
				      arguments_value(arguments, "report") };
	struct report_facts facts = { .command = &arguments->operands,
				      .labels = &pipeline->labels };
	AUTO(strings) struct strings paths = { 0 };

	if (pipeline->report && sources_writer(pipeline->sources, report_path(pipeline->report)) &&
	    report_reserve(pipeline->report, &facts, error) < 0)
		return -1;
	for (size_t i = 0; i < ARRAY_SIZE(named); i++)
		if (named[i])
			strings_take(&paths, path_join(policy->directory, named[i]));
	return protect_files(pipeline->sources, &paths, "an output file in use", error);
}

static struct source *best_effort_overlay(const struct sources *sources)
{
	VEC_EACH (source, &sources->mounts)
		if ((*source)->best_effort && (*source)->mode == MOUNT_OVERLAY)
			return *source;
	return NULL;
}

/* With a bwrap that has no overlays, a tool starts with an empty cache instead of the host's. */
static void forgo_caches(struct sources *sources)
{
	AUTO(error) struct error reported_later = { 0 };
	bool has_caches = best_effort_overlay(sources) != NULL;
	AUTO(string) char *bwrap = has_caches ? locate_bwrap(sources, &reported_later) : NULL;

	if (bwrap && !locate_has_option(bwrap, "--tmp-overlay"))
		for (struct source *cache; (cache = best_effort_overlay(sources));)
			sources_remove(sources, cache);
}

static int pin(struct pipeline *pipeline, const struct arguments *arguments, bool is_real,
	       struct error *error)
{
	struct pin_request request = {
		.policy = pipeline->policy,
		.resolv_conf = network_resolv_conf(&pipeline->policy->network),
		.is_draft = arguments_have(arguments, "draft"),
		.may_create = is_real,
	};

	raise_file_limit(pipeline);

	/* The sandbox has no capabilities, so what root can read only through them is of no use. */
	int result = capabilities_suspend(true, error);

	result |= pin_sources(&request, &pipeline->sources, error);
	result |= capabilities_suspend(false, error);
	forgo_caches(pipeline->sources);
	return result | protect_outputs(pipeline, arguments, error);
}

int pipeline_plan(struct pipeline *pipeline, const struct arguments *arguments, bool is_real,
		  struct error *error)
{
	const char *draft = arguments_value(arguments, "draft");
	int result = pin(pipeline, arguments, is_real, error);

	result |= plan_build(pipeline->sources, &pipeline->plan, error);
	if (draft && pipeline->sources->workspace && (result == 0 || !is_real))
		result |= fit_draft(pipeline, draft, is_real, error);
	return result;
}

int pipeline_rehearse(struct pipeline *pipeline, const struct arguments *arguments,
		      struct error *error)
{
	int result = pipeline_load(pipeline, arguments, error);

	return pipeline->policy ? result | pipeline_plan(pipeline, arguments, false, error) : -1;
}

void pipeline_print_warnings(const struct pipeline *pipeline)
{
	VEC_EACH (warning, &pipeline->sources->warnings)
		print_notice("warning: %s", *warning);
}

void pipeline_cleanup(struct pipeline *pipeline)
{
	overlay_cleanup(&pipeline->overlay);
	draft_cleanup(&pipeline->draft);
	plan_cleanup(&pipeline->plan);
	sources_cleanup(&pipeline->sources);
	policy_cleanup(&pipeline->policy);
	strings_cleanup(&pipeline->labels);
	report_cleanup(&pipeline->report);
}
