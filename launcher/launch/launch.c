#include "launcher/launch/launch.h"

#include <unistd.h>

#include "base/fd.h"
#include "base/path.h"
#include "launcher/bwrap/argv.h"
#include "launcher/bwrap/locate.h"
#include "launcher/git/session.h"
#include "launcher/launch/capabilities.h"
#include "launcher/launch/draft-layers.h"
#include "launcher/launch/pin.h"
#include "launcher/limits/cgroup.h"
#include "launcher/limits/grants.h"
#include "launcher/mount/guard.h"
#include "launcher/mount/layer.h"
#include "launcher/mount/overlay.h"
#include "launcher/mount/protect.h"
#include "launcher/net/network.h"
#include "launcher/project/repository.h"
#include "launcher/seccomp/seccomp.h"
#include "launcher/toolchain/shadow.h"
#include "policy/load.h"

static bool is_run(const struct launch *launch)
{
	return launch->options.purpose == LAUNCH_RUN;
}

/* As if by -w, so that the two conflict as any flags do. */
static int name_repository(struct launch *launch, const char *current, struct error *error)
{
	const struct origin origin = { "--repo", 0 };
	AUTO(string) char *top = repository_workspace(current, launch->trusted.entry, error);
	AUTO(heading) struct heading heading = { 0 };

	if (!top || heading_parse("workspace", "", &heading, error) < 0 ||
	    !statements_add(&launch->options.statements, &heading, "path", top, origin, error))
		return error_at(error, origin);
	return 0;
}

/* The project and the repository that hold the current directory. */
static int look_around(struct launch *launch, struct error *error)
{
	int result = launch->options.no_project ? 0 : trust_load(&launch->trust, error);

	if (launch->trust.entries.count == 0 && !launch->options.at_repository)
		return result;

	AUTO(string) char *current = getcwd(NULL, 0);

	/* Loading the policy refuses that. */
	if (!current)
		return result;

	const struct trust_entry *entry = trusted_choose(&launch->trust, current);

	if (entry)
		launch->trusted = trusted_from(entry);
	return launch->options.at_repository ? result | name_repository(launch, current, error)
					     : result;
}

static int check_not_captured(const struct text_setting *file, struct error *error)
{
	if (!file->value)
		return 0;
	error_set(error, ERROR_POLICY_CONFLICT,
		  "a sandbox of \"start\" has no output of its own to write to %s", file->value);
	error_hint(error, "leave the key out, and redirect each \"pinwrap exec\"");
	return error_at(error, file->from.origin);
}

int launch_load(struct launch *launch, struct launch_options options, struct error *error)
{
	int result = 0;

	launch->options = options;
	/* First, so that every later refusal is reported. */
	if (options.report && options.purpose != LAUNCH_PLAN)
		result = report_open(options.report, !is_run(launch), &launch->report, error);
	result |= look_around(launch, error);
	result |= policy_load_project(&launch->options.statements,
				      launch->trusted.entry ? &launch->trusted.project : NULL,
				      &launch->policy, error);
	if (!launch->policy)
		return -1;
	if (options.is_shared) {
		result |= check_not_captured(&launch->policy->output.stdout_file, error);
		result |= check_not_captured(&launch->policy->output.stderr_file, error);
	}
	result |= gateway_open(&launch->gateway, launch->policy, is_run(launch), error);
	result |= network_check(&launch->policy->network, error);
	return result | seccomp_filter_check(&launch->policy->seccomp, error);
}

const char *launch_project(const struct launch *launch)
{
	const struct project *project = &launch->trusted.project;

	return project->use == PROJECT_APPLIES ? project->path : NULL;
}

static int open_outputs(struct launch *launch, struct error *error)
{
	if (output_open(launch->policy, !is_run(launch), &launch->output, error) < 0)
		return -1;
	return launch->report ? output_check_report(&launch->policy->output,
						    report_path(launch->report), error)
			      : 0;
}

/* A report that the sandbox could write must exist, so that there is a file to protect. */
static int protect_outputs(struct launch *launch, struct error *error)
{
	const struct policy *policy = launch->policy;
	const char *const named[] = { policy->output.stdout_file.value,
				      policy->output.stderr_file.value, launch->options.report };
	struct report_facts facts = { .command = launch->options.command,
				      .labels = &launch->options.labels };
	AUTO(strings) struct strings paths = { 0 };

	if (is_run(launch) && launch->report &&
	    sources_writer(launch->sources, report_path(launch->report)) &&
	    report_reserve(launch->report, &facts, error) < 0)
		return -1;
	for (size_t i = 0; i < ARRAY_SIZE(named); i++)
		if (named[i])
			strings_take(&paths, path_join(policy->directory, named[i]));
	return protect_files(launch->sources, &paths, "an output file in use", error);
}

/*
 * Files outlast the command that is ended for them, and cp writes from outside, so only their file
 * system can bound them. Twice the limit leaves a reading the time to name a writer.
 */
static uint64_t tmpfs_size(const struct launch *launch)
{
	const struct limits_policy *limits = &launch->policy->limits;
	bool is_bounded =
		launch->options.is_shared && limits->memory.value < limits->tmp_size.value / 2;

	return is_bounded ? 2 * limits->memory.value : limits->tmp_size.value;
}

static struct plan_options plan_options_of(const struct launch *launch,
					   const struct strings *omitted)
{
	return (struct plan_options){ .tmp_size = tmpfs_size(launch), .omitted = omitted };
}

static void offer_head_start(const struct launch *launch)
{
	struct head_start *head_start = launch->options.head_start;
	AUTO(error) struct error found_again_later = { 0 };
	AUTO(plan) struct plan *outline = NULL;

	/* What is yet to be made or copied can't be mounted now. */
	VEC_EACH (source, &launch->sources->mounts)
		if ((*source)->kind == SOURCE_HOST &&
		    ((*source)->fd < 0 || !source_is_live(*source)))
			return;

	AUTO(string) char *bwrap = locate_bwrap(launch->sources, &found_again_later);

	/* Not all that the sandbox may write is known yet, so only the system's own bwrap will do.
	 */
	if (bwrap && locate_is_system(bwrap) &&
	    plan_build(launch->sources, plan_options_of(launch, NULL), &outline,
		       &found_again_later) == 0)
		head_start->take(head_start, launch, bwrap, outline);
}

static int pin(struct launch *launch, struct error *error)
{
	const char *name = launch->options.name ? launch->options.name : "NAME";
	AUTO(string) char *network_status = network_status_text(&launch->policy->network, name);
	struct pin_request request = {
		.policy = launch->policy,
		.resolv_conf = network_resolv_conf(&launch->policy->network),
		.network_status = network_status,
		.gateway = &launch->gateway,
		.git = &launch->git,
		.withheld = &launch->monitored.files,
		.is_draft = launch->options.draft != NULL,
		.may_create = is_run(launch),
	};

	/* Each protected path takes descriptors, and the usual soft limit is 1,024. */
	launch->files = fd_raise_limit();

	/* The sandbox has no capabilities, so what root can read only through them is of no use. */
	int result = capabilities_suspend(true, error);

	result |= pin_main_sources(&request, &launch->sources, error);
	if (result == 0 && launch->options.head_start) {
		result |= capabilities_suspend(false, error);
		offer_head_start(launch);
		result |= capabilities_suspend(true, error);
	}
	result |= pin_other_sources(&request, launch->sources, error);
	result |= capabilities_suspend(false, error);
	return result | protect_outputs(launch, error);
}

static int build_plan(struct launch *launch, const struct strings *omitted, struct error *error)
{
	plan_cleanup(&launch->plan);
	return plan_build(launch->sources, plan_options_of(launch, omitted), &launch->plan, error);
}

/* Plans again if the draft has removed a target. */
static int fit_draft(struct launch *launch, struct error *error)
{
	const struct source *workspace = launch->sources->workspace;
	const struct draft_request request = { .name = launch->options.draft,
					       .from = launch->options.from,
					       .workspace = workspace->fd,
					       .workspace_path = workspace->path,
					       .is_view = workspace->draft.use != DRAFT_CHANGE };
	AUTO(strings) struct strings omitted = { 0 };

	if ((is_run(launch) ? draft_open : draft_peek)(&request, &launch->draft, error) < 0 ||
	    (is_run(launch) &&
	     draft_layers_update(launch->draft, launch->sources, &launch->git, error) < 0))
		return -1;
	draft_layers_pin(launch->draft, launch->sources);
	if (overlay_fit(launch->plan, &omitted, error) < 0)
		return -1;
	/* A plan that had faults would only have them again. */
	return omitted.count > 0 && error->faults.count == 0 ? build_plan(launch, &omitted, error)
							     : 0;
}

static int make_plan(struct launch *launch, struct error *error)
{
	int result = pin(launch, error);

	result |= build_plan(launch, NULL, error);
	if (launch->options.draft && launch->sources->workspace && (result == 0 || !is_run(launch)))
		result |= fit_draft(launch, error);
	return result;
}

static int find_bwrap(struct launch *launch, struct error *error)
{
	launch->bwrap = locate_bwrap(launch->sources, error);
	return launch->bwrap ? 0 : -1;
}

int launch_rehearse_call(const struct launch *launch, struct bwrap_call *call, struct error *error)
{
	AUTO(string) char *program = locate_bwrap(launch->sources, error);
	AUTO(fd) int unconnected = fd_from_bytes("", 0);
	struct bwrap_request request = { .program = program,
					 .policy = launch->policy,
					 .plan = launch->plan,
					 .method = launch->options.method,
					 .control = unconnected,
					 .filter = -1,
					 .placeholders = BWRAP_PLACEHOLDERS_PLANNED };

	return program ? bwrap_argv_build(call, &request, error) : -1;
}

/* What a run finds out by doing it, a check tries and undoes. */
static int prepare_check(struct launch *launch, struct error *error)
{
	AUTO(bwrap_call) struct bwrap_call call = BWRAP_CALL_NONE;
	AUTO(git_session) struct git_session session = { 0 };
	AUTO(guard) struct guard *guard = NULL;
	AUTO(cgroup) struct cgroup cgroup = CGROUP_EMPTY;
	int result = open_outputs(launch, error);

	result |= make_plan(launch, error);
	result |= layer_check(&launch->sources->image, error);
	result |= content_check(launch->sources, error);
	result |= error->faults.count ? find_bwrap(launch, error)
				      : launch_rehearse_call(launch, &call, error);
	git_session_open(&session, &launch->git, launch->plan);
	if (result == 0)
		result = guard_open(launch->plan, &session.client, &guard, error);
	result |= network_try_ports(&launch->policy->network, error);
	result |= grants_check(&launch->policy->limits, error);
	result |= cgroup_choose(&cgroup, &launch->policy->limits, false, error);
	return launch->draft ? result | draft_check_idle(launch->draft, error) : result;
}

static int prepare_run(struct launch *launch, struct error *error)
{
	/* What killed runs left. */
	mountpoints_sweep();
	scratch_sweep();
	/* Output files must exist before the plan, to be protected by it. */
	if (open_outputs(launch, error) < 0 || make_plan(launch, error) < 0 ||
	    find_bwrap(launch, error) < 0 ||
	    content_freeze(&launch->content, launch->sources, launch->options.observer, error) <
		    0 ||
	    layers_make(launch->plan, launch->sources, error) < 0 ||
	    mountpoints_make(&launch->mountpoints, launch->plan, error) < 0 ||
	    gateway_await(&launch->gateway, error) < 0)
		return -1;
	if (lookup_monitor_has_place(launch->sources) && !launch->sources->image.tree)
		shadow_list_suspects(launch->policy, launch->plan, &launch->monitored.tools);
	VEC_EACH (source, &launch->sources->mounts)
		if ((*source)->draft.use &&
		    overlay_make_mountpoints(*source, launch->plan, error) < 0)
			return -1;
	return 0;
}

int launch_prepare(struct launch *launch, struct error *error)
{
	if (launch->options.purpose == LAUNCH_PLAN)
		return make_plan(launch, error);
	return is_run(launch) ? prepare_run(launch, error) : prepare_check(launch, error);
}

void launch_cleanup(struct launch *launch)
{
	strings_cleanup(&launch->options.labels);
	lookups_cleanup(&launch->monitored);
	free(launch->bwrap);
	mountpoints_cleanup(&launch->mountpoints);
	content_cleanup(&launch->content);
	draft_cleanup(&launch->draft);
	plan_cleanup(&launch->plan);
	git_cleanup(&launch->git);
	gateway_cleanup(&launch->gateway);
	sources_cleanup(&launch->sources);
	output_cleanup(&launch->output);
	policy_cleanup(&launch->policy);
	trusted_cleanup(&launch->trusted);
	trust_cleanup(&launch->trust);
	report_cleanup(&launch->report);
}
