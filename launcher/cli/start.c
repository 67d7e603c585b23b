#include <limits.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/fd.h"
#include "launcher/cli/daemon.h"
#include "launcher/cli/launch-flags.h"
#include "launcher/cli/owning.h"
#include "launcher/cli/policy-flags.h"
#include "launcher/cli/print.h"
#include "launcher/cli/trace.h"
#include "launcher/cli/transcript.h"
#include "policy/units.h"

static int open_parent(const char *text, int *parent, struct error *error)
{
	uint64_t pid;

	if (!text)
		return 0;
	if (units_parse_count(text, &pid) < 0 || pid == 0 || pid > INT_MAX) {
		error_set(error, ERROR_USAGE, "--parent takes a process ID, not \"%s\"", text);
		return error_hint(error, "for this shell: --parent $$");
	}
	*parent = (int)syscall(SYS_pidfd_open, (pid_t)pid, 0);
	if (*parent < 0)
		return error_errno(error, ERROR_USAGE, "--parent: can't watch the process %s",
				   text);
	return 0;
}

static void add_reason(const struct owning *owning, struct strings *lines)
{
	enum owner_reason reason = owning->owner.reason;

	if (reason == OWNER_IDLE || reason == OWNER_ORPHANED)
		strings_add(lines, reason == OWNER_IDLE ? "pinwrap: --idle-timeout ended it"
							: "pinwrap: its --parent had ended");
}

/* From here on nobody reads standard error. What is printed goes to `stop`, or is kept. */
static int serve(struct owning *owning, const char *name, struct daemon *daemon,
		 struct error *error)
{
	AUTO(strings) struct strings lines = { 0 };

	owning->owner.requests.is_stopping = !daemon_announce(daemon);

	int errors = transcript_begin();
	int result = owner_serve(&owning->owner, &owning->outcome, error);

	result = owning_finish(owning, result, error);
	print_error(error);
	error_cleanup(error);
	transcript_end(errors, &lines);
	if (!requests_tell_stopped(&owning->owner.requests, result < 0, &lines) &&
	    lines.count > 0) {
		add_reason(owning, &lines);
		transcript_save(name, &lines);
	}
	return result < 0 ? EXIT_NO : 0;
}

static int start(const struct arguments *arguments, struct error *error)
{
	const char *name = arguments->operands.items[0];
	struct owner_options options = { .idle_timeout = NEVER, .parent = -1 };
	AUTO(daemon) struct daemon daemon = DAEMON_NONE;
	AUTO(fd) int parent = -1;
	AUTO(owning) struct owning owning = OWNING_OF(arguments);

	if (arguments_time(arguments, "idle-timeout", &options.idle_timeout, error) < 0 ||
	    daemon_fork(&daemon, error) < 0 ||
	    open_parent(arguments_value(arguments, "parent"), &parent, error) < 0 ||
	    owner_claim(&owning.owner, name, error) < 0)
		return -1;
	options.parent = parent;
	transcript_print_saved(name, true);
	if (owning_launch(&owning, true, error) == 0 && owning_start(&owning, options, error) == 0)
		return serve(&owning, name, &daemon, error);
	return owning_finish(&owning, -1, error) < 0 ? -1
						     : EXIT_SIGNAL_BASE + owning.outcome.signal;
}

static const struct flag flags[] = {
	{ "idle-timeout", 0, "TIME", "stop it once no command has run for this long" },
	{ "parent", 0, "PID", "stop it when that process ends" },
	{ 0 },
};

const struct command command_start = {
	.name = "start",
	.operands = "NAME",
	.summary = "Start a sandbox that lasts, for exec to run commands in",
	.details = "It returns when the sandbox is ready. \"pinwrap stop NAME\" ends it.\n",
	.flags = { policy_flags, launch_flags, directory_flags, flags, trace_flags },
	.min_operands = 1,
	.max_operands = 1,
	.defers_libraries = true,
	.run = start,
};
