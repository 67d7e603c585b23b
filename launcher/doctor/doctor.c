#include "launcher/doctor/doctor.h"

#include <string.h>
#include <unistd.h>

#include "base/path.h"
#include "base/process.h"
#include "base/user.h"
#include "launcher/doctor/checks.h"

struct check {
	const char *name;
	int (*attempt)(struct check_context *context, struct error *error);
	enum check_status otherwise;
	const char *needs[2]; /* earlier rows */
	const char *success;
};

static const struct check checks[] = {
	{ "bubblewrap", check_bubblewrap, CHECK_FAILED, { 0 }, NULL },
	{ "apparmor", check_apparmor, CHECK_LIMITED, { 0 }, "does not restrict user namespaces" },
	{ "user-namespaces",
	  check_user_namespaces,
	  CHECK_FAILED,
	  { "bubblewrap" },
	  "bwrap can make them" },
	{ "proc", check_proc, CHECK_FAILED, { "user-namespaces" }, "a fresh /proc can be mounted" },
	{ "run", check_run, CHECK_FAILED, { "proc" }, "a command runs in the sandbox" },
	{ "policy", check_policy, CHECK_FAILED, { "run" }, "its sandbox can be set up" },
	{ "seccomp", check_seccomp, CHECK_LIMITED, { "run" }, "a denied system call fails" },
	/* The rows below this one have a state directory of their own, which trusts no policy. */
	{ "state", check_state, CHECK_LIMITED, { 0 }, NULL },
	{ "protection",
	  check_protection,
	  CHECK_LIMITED,
	  { "run", "state" },
	  "a hidden file that the host replaces is hidden again" },
	{ "overlays",
	  check_overlays,
	  CHECK_LIMITED,
	  { "run", "state" },
	  "writes to an overlay vanish" },
	{ "drafts",
	  check_drafts,
	  CHECK_LIMITED,
	  { "overlays" },
	  "the state directory can hold one" },
	{ "git", check_git, CHECK_LIMITED, { "drafts" }, "diff prints a patch" },
	{ "image", check_image, CHECK_LIMITED, { "overlays" }, "a directory can be the root" },
	{ "as-root",
	  check_as_root,
	  CHECK_LIMITED,
	  { "run" },
	  "the emulated root writes any file of its own" },
	{ "nesting",
	  check_nesting,
	  CHECK_LIMITED,
	  { "run" },
	  "bwrap works inside, with nested-sandboxes" },
	{ "named", check_named, CHECK_LIMITED, { "run" }, "start, exec and stop work" },
	{ "sampling",
	  check_sampling,
	  CHECK_LIMITED,
	  { "run" },
	  "a run is stopped at its memory limit" },
	{ "cgroup", check_cgroup, CHECK_LIMITED, { "run" }, "the kernel keeps the limits" },
	{ "network",
	  check_network,
	  CHECK_LIMITED,
	  { "run" },
	  "the helper answers for an allowed name" },
	{ "credentials",
	  check_credentials,
	  CHECK_LIMITED,
	  { "network" },
	  "the gateway starts, and a key stays outside" },
	{ "landlock",
	  check_landlock,
	  CHECK_LIMITED,
	  { 0 },
	  "--net host leaves out the host's abstract sockets" },
};

static void check_context_cleanup(struct check_context *context)
{
	free(context->bwrap);
	free(context->workspace);
	scratch_cleanup(&context->scratch);
}

static bool has_passed(const struct check_results *results, const char *name)
{
	VEC_EACH (result, &results->list)
		if (strcmp(result->name, name) == 0)
			return result->status == CHECK_OK;
	return false;
}

static struct check_result run_check(const struct check *check, struct check_context *context,
				     const struct check_results *earlier)
{
	AUTO(error) struct error error = { 0 };

	for (size_t i = 0; i < ARRAY_SIZE(check->needs); i++)
		if (check->needs[i] && !has_passed(earlier, check->needs[i]))
			return (struct check_result){ check->name, CHECK_SKIPPED,
						      xasprintf("needs %s", check->needs[i]),
						      NULL };
	if (check->attempt(context, &error) < 0)
		return (struct check_result){ check->name, check->otherwise,
					      STEAL(error.faults.items[0].message),
					      STEAL(error.faults.items[0].hint) };
	return (struct check_result){ check->name, CHECK_OK,
				      context->detail ? STEAL(context->detail)
						      : xstrdup(check->success),
				      NULL };
}

/* The current directory may have been a workspace, so no program is taken from it. */
static void distrust_current_directory(void)
{
	AUTO(string) char *here = getcwd(NULL, 0);
	AUTO(string) char *home = user_home();

	if (!here || path_within(here, "/usr") || path_within(home ? home : "/", here))
		return;

	AUTO(string) char *path = process_safe_path(here);

	if (setenv("PATH", path, 1) < 0)
		memory_exhausted();
}

void doctor_run_checks(const struct strings *policies, struct check_results *results)
{
	AUTO(check_context) struct check_context context = { .policies = policies };

	distrust_current_directory();
	for (size_t i = 0; i < ARRAY_SIZE(checks); i++)
		if (checks[i].attempt != check_policy || policies->count > 0)
			VEC_PUSH(&results->list, run_check(&checks[i], &context, results));
	results->commands_run = has_passed(results, policies->count > 0 ? "policy" : "run");
}

void check_results_cleanup(struct check_results *results)
{
	VEC_EACH (result, &results->list) {
		free(result->message);
		free(result->hint);
	}
	free(results->list.items);
}
