#include "launcher/doctor/doctor.h"

#include <string.h>
#include <unistd.h>

#include "base/path.h"
#include "base/process.h"
#include "base/user.h"
#include "launcher/doctor/checks.h"

struct check {
	const char *name;
	int (*attempt)(struct clinic *clinic, struct error *error);
	enum health otherwise;
	const char *needs[2]; /* earlier rows */
	const char *success;
};

static const struct check checks[] = {
	{ "bubblewrap", check_bubblewrap, HEALTH_FAILED, { 0 }, NULL },
	{ "apparmor", check_apparmor, HEALTH_LIMITED, { 0 }, "does not restrict user namespaces" },
	{ "user-namespaces",
	  check_user_namespaces,
	  HEALTH_FAILED,
	  { "bubblewrap" },
	  "bwrap can make them" },
	{ "proc",
	  check_proc,
	  HEALTH_FAILED,
	  { "user-namespaces" },
	  "a fresh /proc can be mounted" },
	{ "run", check_run, HEALTH_FAILED, { "proc" }, "a command runs in the sandbox" },
	{ "seccomp", check_seccomp, HEALTH_LIMITED, { "run" }, "a denied system call fails" },
	{ "state", check_state, HEALTH_LIMITED, { 0 }, NULL },
	{ "protection",
	  check_protection,
	  HEALTH_LIMITED,
	  { "run", "state" },
	  "a hidden file that the host replaces is hidden again" },
	{ "overlays",
	  check_overlays,
	  HEALTH_LIMITED,
	  { "run", "state" },
	  "writes to an overlay vanish" },
	{ "drafts",
	  check_drafts,
	  HEALTH_LIMITED,
	  { "overlays" },
	  "the state directory can hold one" },
	{ "git", check_git, HEALTH_LIMITED, { "drafts" }, "diff prints a patch" },
	{ "sampling",
	  check_sampling,
	  HEALTH_LIMITED,
	  { "run" },
	  "a run is stopped at its memory limit" },
	{ "cgroup", check_cgroup, HEALTH_LIMITED, { "run" }, "the kernel keeps the limits" },
	{ "network",
	  check_network,
	  HEALTH_LIMITED,
	  { "run" },
	  "the helper answers for an allowed name" },
	{ "landlock",
	  check_landlock,
	  HEALTH_LIMITED,
	  { 0 },
	  "--net host leaves out the host's abstract sockets" },
};

static void clinic_cleanup(struct clinic *clinic)
{
	free(clinic->bwrap);
	free(clinic->workspace);
	scratch_cleanup(&clinic->scratch);
}

static bool has_passed(const struct verdicts *verdicts, const char *name)
{
	VEC_EACH (verdict, &verdicts->list)
		if (strcmp(verdict->name, name) == 0)
			return verdict->health == HEALTH_OK;
	return false;
}

static struct verdict judge(const struct check *check, struct clinic *clinic,
			    const struct verdicts *earlier)
{
	AUTO(error) struct error error = { 0 };

	for (size_t i = 0; i < ARRAY_SIZE(check->needs); i++)
		if (check->needs[i] && !has_passed(earlier, check->needs[i]))
			return (struct verdict){ check->name, HEALTH_SKIPPED,
						 xasprintf("needs %s", check->needs[i]), NULL };
	if (check->attempt(clinic, &error) < 0)
		return (struct verdict){ check->name, check->otherwise,
					 STEAL(error.faults.items[0].message),
					 STEAL(error.faults.items[0].hint) };
	return (struct verdict){ check->name, HEALTH_OK,
				 clinic->detail ? STEAL(clinic->detail) : xstrdup(check->success),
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

void doctor_examine(struct verdicts *verdicts)
{
	AUTO(clinic) struct clinic clinic = { 0 };

	distrust_current_directory();
	for (size_t i = 0; i < ARRAY_SIZE(checks); i++)
		VEC_PUSH(&verdicts->list, judge(&checks[i], &clinic, verdicts));
	verdicts->commands_run = has_passed(verdicts, "run");
}

void verdicts_cleanup(struct verdicts *verdicts)
{
	VEC_EACH (verdict, &verdicts->list) {
		free(verdict->message);
		free(verdict->hint);
	}
	free(verdicts->list.items);
}
