#include "launcher/bwrap/diagnose.h"

#include <fnmatch.h>
#include <string.h>
#include <sys/wait.h>

#include "base/buffer.h"
#include "launcher/bwrap/apparmor.h"

struct cause {
	const char *pattern; /* for fnmatch() */
	enum error_code code;
	const char *meaning;
	const char *remedy; /* NULL: an AppArmor profile */
};

static const char overlay_remedy[] = "install bubblewrap 0.11 or later, or use the mode ro or rw";
static const char version_remedy[] =
	"install bubblewrap 0.10 or later, or your distribution's latest update of it";
static const char namespace_remedy[] =
	"set the sysctls kernel.unprivileged_userns_clone to 1 and user.max_user_namespaces above 0; in a container, its seccomp profile must allow them";
static const char nesting_remedy[] =
	"this is inside pinwrap: start the outer sandbox with --set seccomp.nested-sandboxes=yes";
static const char race_remedy[] = "try again once nothing else moves it";

/* The first match counts. */
static const struct cause causes[] = {
	{ "*Unknown option --*overlay*", ERROR_SANDBOX_UNAVAILABLE,
	  "this bubblewrap has no overlays", overlay_remedy },
	{ "*Unknown option --size*", ERROR_SANDBOX_UNAVAILABLE,
	  "this bubblewrap can't limit the size of /tmp",
	  "install bubblewrap 0.7 or later, or leave out [limits] tmp-size, and memory for \"start\"" },
	{ "*Unknown option*", ERROR_SANDBOX_UNAVAILABLE, "this bubblewrap is too old",
	  version_remedy },
	{ "*Race condition binding*", ERROR_SOURCE_CHANGED,
	  "a mount source was replaced after it was checked", race_remedy },
	{ "*Can't * source *: No such file or directory*", ERROR_SOURCE_CHANGED,
	  "a mount source was removed after it was checked", race_remedy },
	{ "*Can't @(mount on symlink destination|create file at *: No such file)*",
	  ERROR_SOURCE_CHANGED, "a mount target was replaced after it was checked", race_remedy },
	{ "*Unable to @(apply mount flags|find * in mount table)*", ERROR_SOURCE_CHANGED,
	  "a file system below a mount source was mounted or unmounted just then", "run again" },
	{ "*Can't mount proc*", ERROR_SANDBOX_UNAVAILABLE,
	  "a fresh /proc can't be mounted, as in a container that masks parts of its own",
	  "start the container with --security-opt systempaths=unconfined (Docker) or --security-opt unmask=ALL (Podman)" },
	{ "*max_\\*_namespaces exceeded*", ERROR_SANDBOX_UNAVAILABLE,
	  "namespaces are turned off or used up",
	  "raise the sysctl user.max_user_namespaces, or the other user.max_*_namespaces that is too low; inside pinwrap, set [seccomp] nested-sandboxes = yes" },
	/* A user namespace was denied, or was left without capabilities. */
	{ "*@(namespace failed: Permission denied|setting up uid map|loopback: Failed RTM_|Failed to make / slave)*",
	  ERROR_SANDBOX_UNAVAILABLE,
	  "a security module, usually AppArmor, restricts user namespaces", NULL },
	{ "*new namespace*", ERROR_SANDBOX_UNAVAILABLE, "user namespaces are not allowed here",
	  namespace_remedy },
	{ "*Can't make overlay mount*", ERROR_SANDBOX_UNAVAILABLE, "the kernel refused an overlay",
	  "its directory can't have another file system mounted below it, and a draft can't be kept on NFS or on another overlay" },
};

static const struct cause *find_cause(const char *complaint)
{
	for (size_t i = 0; i < ARRAY_SIZE(causes); i++)
		if (fnmatch(causes[i].pattern, complaint, FNM_EXTMATCH) == 0)
			return &causes[i];
	return NULL;
}

bool diagnose_cannot_disable_userns(const char *complaint)
{
	return strstr(complaint, "Unknown option --disable-userns") ||
	       strstr(complaint, "cannot open /proc/sys/user/max_user_namespaces");
}

int diagnose_bwrap(const char *complaint, int status, struct error *error)
{
	AUTO(strings) struct strings lines = { 0 };

	strings_split(&lines, complaint, "\n");

	AUTO(string) char *text = strings_join(&lines, "; ");
	const struct cause *cause = find_cause(text);

	if (cause) {
		error_set(error, cause->code, "%s (%s)", cause->meaning, text);
		if (!cause->remedy)
			return apparmor_hint(error);
		return error_hint(error, "%s",
				  cause->remedy == namespace_remedy && getenv("PINWRAP")
					  ? nesting_remedy
					  : cause->remedy);
	}
	if (*text)
		error_set(error, ERROR_SANDBOX_UNAVAILABLE, "can't set up the sandbox: %s", text);
	else if (WIFSIGNALED(status))
		error_set(error, ERROR_SANDBOX_UNAVAILABLE,
			  "bwrap died of signal %d before the sandbox was ready", WTERMSIG(status));
	else
		error_set(error, ERROR_SANDBOX_UNAVAILABLE,
			  "bwrap exited with %d before the sandbox was ready", WEXITSTATUS(status));
	return error_hint(error, "\"pinwrap doctor\" tries each feature on this machine");
}
