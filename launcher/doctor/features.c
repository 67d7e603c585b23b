/* Checks that start pinwrap as a user would, and see that the feature had its effect. */
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/fd.h"
#include "base/path.h"
#include "launcher/doctor/checks.h"
#include "launcher/doctor/trial.h"
#include "launcher/limits/cgroup.h"

/* Arguments of "pinwrap run", for a line of shell without a workspace and in the trials' own. */
#define SHELL(script) "--timeout=30", "--", "/bin/sh", "-c", script
#define BARE(script, ...) WORDS("run", "-p", "system", ##__VA_ARGS__, SHELL(script))
#define IN_WORKSPACE(context, script, ...) \
	WORDS("run", "-w", (context)->workspace, ##__VA_ARGS__, SHELL(script))

int check_run(struct check_context *context, struct error *error)
{
	(void)context;
	return trial_run_self(BARE("cd /usr"), error);
}

int check_seccomp(struct check_context *context, struct error *error)
{
	(void)context;
	return trial_run_self(BARE("! cd /usr", "--set", "seccomp.deny=chdir"), error);
}

static int make_file(const struct check_context *context, const char *name, struct error *error)
{
	AUTO(fd) int file = fd_create(context->scratch.fd, name, O_WRONLY, 0600);

	return file < 0 ? error_errno(error, ERROR_IO, "can't write in %s", context->scratch.path)
			: 0;
}

/* The trials get their own state directory below the real one, on the same file system. */
int check_state(struct check_context *context, struct error *error)
{
	scratch_sweep();
	if (scratch_create(&context->scratch, error) < 0)
		return -1;

	AUTO(fd) int workspace = fd_make_directories(context->scratch.fd, "work", 0700);
	AUTO(string) char *state = path_join(context->scratch.path, "state");
	AUTO(string) char *area = path_parent(context->scratch.path);

	if (workspace < 0 || setenv("XDG_STATE_HOME", state, 1) < 0)
		return error_errno(error, ERROR_IO, "can't write in %s", context->scratch.path);
	context->workspace = path_join(context->scratch.path, "work");
	context->detail = path_parent(area);
	return 0;
}

/* A hidden file is no regular file, so the loop ends once the new one is hidden too. */
int check_protection(struct check_context *context, struct error *error)
{
	static const char script[] = "echo; read -r _; while [ -f .env ]; do :; done";
	AUTO(trial) struct trial trial = TRIAL_EMPTY;
	int top = context->scratch.fd;

	if (make_file(context, "work/.env", error) < 0 || make_file(context, "new", error) < 0 ||
	    trial_start_self(&trial, IN_WORKSPACE(context, script), error) < 0)
		return -1;
	/* Its first line says that the sandbox is up. A failure shows again below. */
	trial_read(&trial);
	if (renameat(top, "new", top, "work/.env") < 0)
		return error_errno(error, ERROR_IO, "can't rename in %s", context->scratch.path);
	if (trial_finish_self(&trial, error) == 0)
		return 0;
	return error_hint(error,
			  "during a run, leave hidden and read-only files alone on the host");
}

static int try_overlay(const struct check_context *context, const char *flag, struct error *error)
{
	static const char script[] = "rm -r old && mkdir old && echo written >file";
	AUTO(fd) int directory = fd_make_directories(context->scratch.fd, "work/old/older", 0700);

	if (directory < 0)
		return error_errno(error, ERROR_IO, "can't write in %s", context->scratch.path);
	if (trial_run_self(IN_WORKSPACE(context, script, flag), error) < 0)
		return -1;
	if (faccessat(context->scratch.fd, "work/file", F_OK, 0) == 0)
		return error_set(error, ERROR_SANDBOX_UNAVAILABLE, "a write reached the real tree");
	return 0;
}

int check_overlays(struct check_context *context, struct error *error)
{
	return try_overlay(context, "--set=workspace.mode=overlay", error);
}

int check_drafts(struct check_context *context, struct error *error)
{
	return try_overlay(context, "--draft=trial", error);
}

int check_git(struct check_context *context, struct error *error)
{
	AUTO(trial) struct trial trial = TRIAL_EMPTY;

	(void)context;
	if (trial_start_self(&trial, WORDS("diff", "trial"), error) < 0 ||
	    trial_finish_self(&trial, error) < 0)
		return -1;
	if (strstr(trial.text.data, "\n+written\n"))
		return 0;
	error_set(error, ERROR_IO, "git's patch lacks a line that the draft added");
	return error_hint(error, "see which git is first on PATH");
}

/* A run gets as far as "not found" only once its whole sandbox stands. */
static int set_up_only(const struct strings *options, struct error *error)
{
	AUTO(strings) struct strings words = { 0 };
	AUTO(trial) struct trial trial = TRIAL_EMPTY;
	AUTO(error) struct error ending = { 0 };

	strings_add(&words, "run");
	VEC_EACH (option, options)
		strings_add(&words, *option);
	/* What it would make or replace is the real run's. */
	strings_split(&words,
		      "--set=output.stdout= --set=output.stderr= --set=output.collect= "
		      "--set=output.collect-to= --set=home.keep= -- /proc/nothing",
		      " ");
	if (trial_start_self(&trial, (const char *const *)words.items, error) < 0)
		return -1;
	if (trial_finish_self(&trial, &ending) < 0 && WEXITSTATUS(trial.status) != 127)
		return error_move(error, &ending);
	return 0;
}

int check_image(struct check_context *context, struct error *error)
{
	AUTO(fd) int directory = fd_make_directories(context->scratch.fd, "image/bin", 0700);
	AUTO(strings) struct strings options = { 0 };

	if (directory < 0)
		return error_errno(error, ERROR_IO, "can't write in %s", context->scratch.path);
	strings_add(&options, "--policy=system");
	strings_take(&options, xasprintf("--root=%s/image", context->scratch.path));
	return set_up_only(&options, error);
}

/* For a trial that needs a capability inside, and that ran. */
static int hint_at_capabilities(const struct check_context *context, struct error *error)
{
	if (access("/etc/apparmor.d/bwrap-userns-restrict", F_OK) < 0)
		return -1;
	return error_hint(
		error,
		"AppArmor's bwrap-userns-restrict denies capabilities to what %s starts: give pinwrap its own profile, and put a copy of bwrap first on its PATH",
		context->bwrap);
}

int check_as_root(struct check_context *context, struct error *error)
{
	static const char script[] = "umask 777 && : >/tmp/closed && echo again >/tmp/closed";

	return trial_run_self(BARE(script, "--as-root"), error) < 0
		       ? hint_at_capabilities(context, error)
		       : 0;
}

int check_nesting(struct check_context *context, struct error *error)
{
	AUTO(string) char *mount = xasprintf("--ro=%s:/tmp/bwrap", context->bwrap);

	if (trial_run_self(BARE("/tmp/bwrap --unshare-user --ro-bind / / /bin/sh -c :", mount,
				"--set=seccomp.nested-sandboxes=yes"),
			   error) == 0)
		return 0;
	if (getuid() == 0)
		return error_hint(error, "run pinwrap as a user other than root");
	return hint_at_capabilities(context, error);
}

int check_named(struct check_context *context, struct error *error)
{
	AUTO(string) char *name = xasprintf("doctor-%d", getpid());
	AUTO(string) char *parent = xasprintf("--parent=%d", getpid());

	(void)context;
	if (trial_run_self(WORDS("start", name, "-p", "system", parent), error) < 0)
		return -1;

	int result = trial_run_self(WORDS("exec", name, SHELL("cd /usr")), error);

	return result | trial_run_self(WORDS("stop", name), error);
}

int check_sampling(struct check_context *context, struct error *error)
{
	static const char script[] = "x=0123456789abcdef; for i in 1 2 3 4 5 6 7 8 9 10 11; do "
				     "x=$x$x$x$x; done; while :; do :; done";
	AUTO(trial) struct trial trial = TRIAL_EMPTY;
	AUTO(error) struct error ending = { 0 };

	(void)context;
	if (trial_start_self(&trial, BARE(script, "--memory=16M", "--set=limits.cgroup=off"),
			     error) < 0)
		return -1;
	if (trial_finish_self(&trial, &ending) < 0 && WEXITSTATUS(trial.status) == 124 &&
	    strstr(trial.text.data, "memory"))
		return 0;
	return error_set(error, ERROR_SANDBOX_UNAVAILABLE, "sampling did not stop a run at 16M: %s",
			 ending.faults.count ? ending.faults.items[0].message
					     : "it ended by itself");
}

int check_cgroup(struct check_context *context, struct error *error)
{
	AUTO(cgroup) struct cgroup cgroup = CGROUP_EMPTY;
	/* Here first: a trial could not have a delegated cgroup that this process stays in. */
	const char *obstacle = cgroup_open(&cgroup);

	(void)context;
	if (!obstacle)
		return trial_run_self(BARE(":", "--memory=1G", "--set=limits.cgroup=require"),
				      error);
	error_set(error, ERROR_SANDBOX_UNAVAILABLE, "%s, so limits are kept by sampling", obstacle);
	return error_hint(error, "for exact limits, use cgroup v2 and start pinwrap with "
				 "\"systemd-run --user --scope -p Delegate=yes\"");
}

/* The helper answers for an allowed name by itself: no query leaves the machine. */
int check_network(struct check_context *context, struct error *error)
{
	(void)context;
	return trial_run_self(BARE("getent ahostsv4 pinwrap.invalid", "--allow=pinwrap.invalid"),
			      error);
}

/* No request is sent. */
int check_credentials(struct check_context *context, struct error *error)
{
	static const char script[] =
		"case $TRIAL_KEY in '' | made-up-value) exit 1; esac; test -s \"$SSL_CERT_FILE\"";

	(void)context;
	if (setenv("TRIAL_KEY", "made-up-value", 1) < 0)
		memory_exhausted();
	return trial_run_self(BARE(script, "--set=credential.trial.env=TRIAL_KEY",
				   "--set=credential.trial.host=pinwrap.invalid"),
			      error);
}

/* With the real state directory, whose records of mount points other runs go by. */
int check_policy(struct check_context *context, struct error *error)
{
	static const char warning[] = "pinwrap: warning: ";
	AUTO(trial) struct trial trial = TRIAL_EMPTY;
	AUTO(strings) struct strings words = { 0 };
	AUTO(strings) struct strings options = { 0 };

	strings_add(&words, "check");
	VEC_EACH (policy, context->policies) {
		strings_take(&options, xasprintf("--policy=%s", *policy));
		strings_add(&words, options.items[options.count - 1]);
	}
	if (trial_start_self(&trial, (const char *const *)words.items, error) < 0 ||
	    trial_finish_self(&trial, error) < 0 || set_up_only(&options, error) < 0)
		return -1;

	const char *said = strstr(trial.text.data, warning);

	if (said) {
		said += strlen(warning);
		context->detail = xasprintf("its sandbox can be set up, but %.*s",
					    (int)strcspn(said, "\n"), said);
	}
	return 0;
}
