#include "launcher/bwrap/argv.h"

#include <unistd.h>

#include "base/fd.h"
#include "base/process.h"
#include "launcher/bwrap/mounts.h"
#include "launcher/mount/system.h"
#include "launcher/seccomp/seccomp.h"

enum {
	MAX_ARGUMENTS = 9000 /* bwrap's own limit */
};

/*
 * No --die-with-parent: if it strikes between bwrap's clone and its next write, the child waits for
 * ever. The init ends the sandbox when the control socket closes.
 */
static void add_namespaces(struct bwrap_call *call, const struct bwrap_request *request)
{
	const struct policy *policy = request->policy;

	BWRAP_CALL_ADD(call, "--unshare-user", "--unshare-pid", "--unshare-ipc", "--unshare-uts",
		       "--unshare-cgroup");
	if (policy->network.mode != NETWORK_HOST)
		BWRAP_CALL_ADD(call, "--unshare-net");
	if (!policy->seccomp.nested_sandboxes.value && !request->leaves_userns_to_filter)
		BWRAP_CALL_ADD(call, "--disable-userns");
	BWRAP_CALL_ADD(call, "--cap-drop", "ALL", "--hostname", SANDBOX_HOST_NAME, "--chdir", "/",
		       "--as-pid-1");
	/* These reach only files whose owner and group have a number inside: the user's own. */
	if (policy->system.user == SYSTEM_USER_ROOT)
		BWRAP_CALL_ADD(call, "--uid", "0", "--gid", "0", "--cap-add", "CAP_DAC_OVERRIDE",
			       "--cap-add", "CAP_FOWNER");
	/* User 0 needs it to enter a nested namespace. For the real root it would be real. */
	if (policy->system.user == SYSTEM_USER_ROOT && policy->seccomp.nested_sandboxes.value &&
	    getuid() != 0)
		BWRAP_CALL_ADD(call, "--cap-add", "CAP_SETFCAP");
}

static void add_pipes(struct bwrap_call *call)
{
	int info[2] = { -1, -1 }, block[2] = { -1, -1 };

	/* bwrap holds both ends of this one: a SIGPIPE would leave its child waiting too. */
	if (pipe2(info, O_CLOEXEC) == 0)
		VEC_PUSH(&call->fds, info[0]);
	BWRAP_CALL_ADD(call, "--info-fd");
	bwrap_call_add_fd(call, "", info[1]);
	call->pipes.info = fd_duplicate(info[0]);
	if (call->pipes.info < 0 || pipe2(block, O_CLOEXEC) < 0 || write(block[1], "", 1) < 0)
		fd_cleanup(&block[0]);
	call->pipes.block = block[1];
	BWRAP_CALL_ADD(call, "--block-fd");
	bwrap_call_add_fd(call, "", block[0]);
}

static int add_init(struct bwrap_call *call, const struct bwrap_request *request,
		    struct error *error)
{
	AUTO(string) char *init = process_companion("pinwrap-init", error);
	int given = request->filter;
	int filter = init && given < 0 ? seccomp_filter_open(&request->policy->seccomp, error) : -1;

	if (!init || (given < 0 && filter < 0))
		return -1;
	BWRAP_CALL_ADD(call, "--seccomp");
	bwrap_call_add_fd(call, "", given < 0 ? filter : fd_duplicate(given));
	BWRAP_CALL_ADD(call, "--");
	bwrap_call_add_fd(call, "/proc/self/fd/", open(init, O_PATH | O_CLOEXEC));
	bwrap_call_add_fd(call, "", fd_duplicate(request->control));
	return 0;
}

int bwrap_argv_build(struct bwrap_call *call, const struct bwrap_request *request,
		     struct error *error)
{
	BWRAP_CALL_ADD(call, request->program);
	add_namespaces(call, request);
	if (request->method == MOUNTS_ATTACHED)
		add_pipes(call);
	bwrap_mounts_add(call, request);
	if (!call->failure && add_init(call, request, error) < 0)
		return -1;
	if (call->failure) {
		errno = call->failure;
		error_errno(error, errno == EMFILE ? ERROR_LIMIT_EXCEEDED : ERROR_SOURCE_CHANGED,
			    "can't hand a mount source to bwrap");
		return error_hint(error, "run again");
	}
	if (call->argv.count > MAX_ARGUMENTS) {
		error_set(error, ERROR_LIMIT_EXCEEDED, "bwrap takes no more than %d arguments",
			  MAX_ARGUMENTS);
		return error_hint(error,
				  "use fewer mounts, or remove worktrees that you don't need");
	}
	return 0;
}
