/* Checks of bubblewrap and the kernel, without a run of pinwrap. */
#include <string.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include "base/fd.h"
#include "base/process.h"
#include "launcher/bwrap/apparmor.h"
#include "launcher/bwrap/diagnose.h"
#include "launcher/bwrap/locate.h"
#include "launcher/doctor/checks.h"
#include "launcher/doctor/trial.h"
#include "launcher/init/landlock.h"
#include "launcher/limits/counter.h"

int check_bubblewrap(struct check_context *context, struct error *error)
{
	AUTO(trial) struct trial trial = TRIAL_EMPTY;

	context->bwrap = locate_bwrap(NULL, error);
	if (!context->bwrap || trial_run(&trial, WORDS(context->bwrap, "--version"), error) < 0)
		return -1;

	AUTO(string) char *version = xstrndup(trial.text.data, strcspn(trial.text.data, "\n"));

	if (!locate_has_option(context->bwrap, "--ro-bind-fd")) {
		error_set(error, ERROR_SANDBOX_UNAVAILABLE, "%s (%s) has no --ro-bind-fd",
			  context->bwrap, version);
		return error_hint(
			error,
			"install bubblewrap 0.10 or later, or your distribution's latest update of it");
	}
	context->detail = xasprintf("%s (%s)", context->bwrap, version);
	return 0;
}

/* Through bwrap, since a security module may grant it what it denies to pinwrap. */
static int try_bwrap(const struct check_context *context, const char *option, const char *value,
		     struct error *error)
{
	AUTO(trial) struct trial trial = TRIAL_EMPTY;

	if (trial_run(&trial,
		      WORDS(context->bwrap, "--unshare-user", "--unshare-pid", "--unshare-net",
			    "--ro-bind", "/", "/", option, value, "/bin/sh", "-c", ":"),
		      error) < 0)
		return -1;
	return trial.status == 0 ? 0 : diagnose_bwrap(trial.text.data, trial.status, error);
}

int check_user_namespaces(struct check_context *context, struct error *error)
{
	return try_bwrap(context, "--chdir", "/", error);
}

int check_proc(struct check_context *context, struct error *error)
{
	return try_bwrap(context, "--proc", "/proc", error);
}

/* The restriction does not apply to root, or to programs that have their own profile. */
int check_apparmor(struct check_context *context, struct error *error)
{
	static const char sysctl[] = "/proc/sys/kernel/apparmor_restrict_unprivileged_userns";

	if (counter_read(AT_FDCWD, sysctl, "") == 0)
		return 0;

	AUTO(string) char *label = counter_text(AT_FDCWD, "/proc/self/attr/apparmor/current");

	if (geteuid() == 0 || (label && strstr(label, "pinwrap"))) {
		context->detail = xasprintf("restricts user namespaces, but not %s",
					    geteuid() == 0 ? "root's" : "pinwrap's");
		return 0;
	}
	error_set(error, ERROR_SANDBOX_UNAVAILABLE,
		  "AppArmor restricts user namespaces, and this pinwrap has no profile");
	return apparmor_hint(error);
}

static bool scope_shuts_out(const struct sockaddr_un *address, socklen_t size)
{
	pid_t pid = fork();

	if (pid == 0) {
		int client = socket(AF_UNIX, SOCK_STREAM, 0);
		bool shut_out = landlock_scope_sockets() == 0 &&
				connect(client, (const struct sockaddr *)address, size) < 0 &&
				errno == EPERM;

		_exit(!shut_out);
	}
	return pid > 0 && process_wait(pid) == 0;
}

int check_landlock(struct check_context *context, struct error *error)
{
	AUTO(fd) int server = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
	struct sockaddr_un address = { .sun_family = AF_UNIX };
	socklen_t size = sizeof(address);

	(void)context;
	/* Given no name, the kernel picks an abstract one. */
	if (server < 0 || bind(server, (struct sockaddr *)&address, sizeof(sa_family_t)) < 0 ||
	    listen(server, 1) < 0 || getsockname(server, (struct sockaddr *)&address, &size) < 0)
		return error_errno(error, ERROR_IO, "can't listen on an abstract socket");
	if (landlock_can_scope_sockets() && scope_shuts_out(&address, size))
		return 0;
	error_set(error, ERROR_SANDBOX_UNAVAILABLE,
		  "with --net host, the host's abstract sockets (X11, some D-Buses) are in reach");
	return error_hint(error,
			  "use --allow instead, or Linux 6.12 or later with Landlock enabled");
}
