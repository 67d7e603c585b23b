#include "launcher/sandbox/requests.h"

#include <inttypes.h>
#include <unistd.h>

#include "base/fd.h"
#include "launcher/launch/environment.h"
#include "launcher/sandbox/allow.h"
#include "launcher/toolchain/shadow.h"

static int check_report(const struct requests *requests, const char *path, struct error *error)
{
	const struct source *writer = sources_writer(requests->sandbox->launch->sources, path);

	if (!writer)
		return 0;
	error_set(error, ERROR_POLICY_CONFLICT, "the sandbox could forge a report at %s", path);
	error_hint(error, "name a file outside %s", writer->path);
	return error_path(error, path);
}

static int open_root(const struct requests *requests, struct control_packet *answer,
		     struct error *error)
{
	control_packet_add(answer, WORD_DIRECTORY, requests->own->options.directory);
	answer->fds[SLOT_ROOT] = fd_duplicate(requests->sandbox->init.root);
	if (answer->fds[SLOT_ROOT] < 0)
		return error_errno(error, ERROR_LIMIT_EXCEEDED, "can't admit one more client");
	return 1;
}

static int open_for_copy(const struct requests *requests, struct control_packet *answer,
			 struct error *error)
{
	const struct sandbox *sandbox = requests->sandbox;

	answer->message.copy.collect_size = sandbox->launch->policy->output.collect_size.value;
	answer->message.copy.fakes_root = sandbox->launch->policy->system.user == SYSTEM_USER_ROOT;
	answer->fds[SLOT_MOUNTS] = fd_duplicate(sandbox->init.mount_namespace);
	if (answer->fds[SLOT_MOUNTS] < 0)
		return error_errno(error, ERROR_LIMIT_EXCEEDED, "can't admit one more client");
	return open_root(requests, answer, error);
}

static struct admission admission_of(const struct requests *requests, const char *program)
{
	const struct sandbox *sandbox = requests->sandbox;
	const struct usage_monitor *monitor = &sandbox->monitor;
	const struct lookups *monitored = &sandbox->launch->monitored;
	const struct limits_policy *limits = monitor->limits;
	bool is_shared = monitor->scope == USAGE_SHARED;

	return (struct admission){
		.grace = limits->grace.value,
		.output = limits->output.value,
		.memory = is_shared ? limits->memory.value : LIMIT_NONE,
		.processes = is_shared ? limits->processes.value : LIMIT_NONE,
		.limits = usage_monitor_process_limits(monitor),
		.needs_cgroup = monitor->is_needed,
		.needs_judging = is_shared && usage_monitor_limits_files(monitor),
		.abstract_sockets_open = requests->abstract_sockets_open,
		.may_have_notices = sandbox->network ||
				    monitored->tools.count + monitored->files.count > 0 ||
				    shadow_is_link(sandbox->launch->policy, sandbox->launch->plan,
						   program ? program : "")
	};
}

static int enter(struct requests *requests, const struct control_packet *request,
		 struct control_packet *answer, struct error *error)
{
	const struct sandbox *sandbox = requests->sandbox;
	const struct usage_monitor *monitor = &sandbox->monitor;
	const char *report = control_packet_word(request, WORD_REPORT);
	bool has_cgroup = monitor->scope == USAGE_SHARED && monitor->cgroup.fd >= 0;
	AUTO(strings) struct strings terminal_variables = { 0 };

	if ((report && check_report(requests, report, error) < 0) ||
	    open_root(requests, answer, error) < 0)
		return -1;
	answer->fds[SLOT_CGROUP] = has_cgroup ? fd_duplicate(monitor->cgroup.fd) : -1;
	answer->fds[SLOT_SUBREAPER] = init_client_enter(&sandbox->init);
	if (answer->fds[SLOT_SUBREAPER] < 0 || (has_cgroup && answer->fds[SLOT_CGROUP] < 0))
		return error_errno(error, ERROR_SANDBOX_UNAVAILABLE, "can't enter the sandbox");
	answer->message.admission =
		admission_of(requests, control_packet_word(request, WORD_ARGUMENT));
	environment_list_terminal(sandbox->launch->policy, &terminal_variables);
	if (!requests->shell)
		requests->shell = requests->advisor->choose_shell(sandbox->launch->plan);
	control_packet_add(answer, WORD_SHELL, requests->shell);
	control_packet_add_all(answer, WORD_VARIABLE, requests->own->options.environment);
	control_packet_add_all(answer, WORD_TERMINAL, &terminal_variables);
	control_packet_add_all(answer, WORD_WRITABLE, &monitor->writable);
	return 1;
}

static void add_refusals(const struct sandbox *sandbox, uint64_t since,
			 struct control_packet *answer)
{
	AUTO(network_log) struct network_log log = { 0 };

	network_list(sandbox->network, since, &log);
	if (log.entries.count > 0)
		answer->fds[SLOT_REFUSALS] = network_log_write(&log);
}

/* What the client of a command has to tell, beyond the command's own outcome. */
static void summarize(const struct requests *requests, const struct connection *connection,
		      struct control_packet *answer)
{
	const struct sandbox *sandbox = requests->sandbox;

	add_refusals(sandbox, connection->granted_at, answer);
	if (!control_packet_word(&connection->granted, WORD_REPORT))
		return;

	AUTO(json) json_t *mounts = report_mounts(sandbox->launch->plan);
	AUTO(string) char *text = json_dumps(mounts, 0);

	control_packet_add(answer, WORD_MOUNTS, text);
	control_packet_add_all(answer, WORD_BLOCKED, guard_blocked(sandbox->guard));
}

static int finish(const struct requests *requests, const struct connection *connection,
		  const struct control_message *request, struct control_packet *answer)
{
	const struct sandbox *sandbox = requests->sandbox;
	const char *program = control_packet_word(&connection->granted, WORD_ARGUMENT);
	const struct outcome outcome = { .status = OUTCOME_EXITED,
					 .exec_errno = request->ending.exec_errno,
					 .exit_code = request->ending.exit_code };
	AUTO(lookups) struct lookups seen = { 0 };
	AUTO(strings) struct strings notices = { 0 };
	AUTO(strings) struct strings lines = { 0 };

	/* Only once the loop is left is it known whether the sandbox has failed. */
	if (!requests->own->running)
		return 0;
	lookup_monitor_take(&sandbox->launch->monitored, sandbox->init.root, &seen);
	renamer_notices(&sandbox->renamer, connection->granted_at, &notices);
	requests->advisor->advise(sandbox->launch, program ? program : requests->shell, &outcome,
				  &seen, &notices, &lines);
	if (requests->is_stopping || requests->own->is_closing)
		answer->message.type = CONTROL_ENDING;
	control_packet_add_all(answer, WORD_NOTICE, &lines);
	summarize(requests, connection, answer);
	return 1;
}

static int judge(const struct requests *requests, const struct connection *connection,
		 const struct control_message *request, struct control_packet *answer,
		 struct error *error)
{
	struct eviction_query query = { request->ended.subreaper, connection->granted_at,
					request->ended.moment };
	enum eviction_cause cause = EVICTION_NONE;

	if (!requests->own->running)
		return 0;

	int known = limits_find_eviction(&requests->own->limits, query, &cause, error);

	answer->message.verdict.cause = cause;
	answer->message.verdict.is_pending = known == 0;
	return known < 0 ? -1 : 1;
}

static void add_command(struct control_packet *answer, uint64_t started, const struct strings *argv)
{
	AUTO(string) char *moment = xasprintf("%" PRIu64, started);

	control_packet_add(answer, WORD_COMMAND, moment);
	control_packet_add_all(answer, WORD_ARGUMENT, argv);
}

static int describe(const struct requests *requests, struct control_packet *answer)
{
	const struct launch *launch = requests->sandbox->launch;
	const struct source *workspace = launch->sources->workspace;

	answer->message.started = requests->own->limits.started;
	control_packet_add(answer, WORD_WORKSPACE, workspace ? workspace->path : NULL);
	control_packet_add(answer, WORD_DRAFT, launch->options.draft);
	add_refusals(requests->sandbox, 0, answer);
	if (requests->own->options.argv->count > 0)
		add_command(answer, requests->own->limits.started, requests->own->options.argv);
	VEC_EACH (connection, &requests->server.connections) {
		AUTO(strings) struct strings argv = { 0 };

		if ((*connection)->granted.message.type != CONTROL_ENTER)
			continue;
		control_packet_words(&(*connection)->granted, WORD_ARGUMENT, &argv);
		if (argv.count == 0)
			strings_add(&argv, requests->shell);
		add_command(answer, (*connection)->granted_at, &argv);
	}
	return 1;
}

static int handle(struct control_server *server, const struct connection *connection,
		  const struct control_packet *request, struct control_packet *answer,
		  struct error *error)
{
	struct requests *requests = CONTAINER_OF(server, struct requests, server);
	enum control_type type = request->message.type;

	if (type == CONTROL_FINISH && connection->granted.message.type == CONTROL_ENTER)
		return finish(requests, connection, &request->message, answer);
	if (type == CONTROL_JUDGE && connection->granted.message.type == CONTROL_ENTER)
		return judge(requests, connection, &request->message, answer, error);
	if (type == CONTROL_DESCRIBE)
		return describe(requests, answer);
	if (type == CONTROL_STOP) {
		requests->is_stopping = true;
		requests->stopper_has_terminal = request->message.on_terminal;
		/* All that is left is output, which a signal gives up if nobody reads it. */
		if (!requests->own->running)
			kill(getpid(), SIGTERM);
		return 0;
	}
	if (requests->is_stopping || !requests->own->running)
		return error_set(error, ERROR_SANDBOX_UNKNOWN, "the sandbox is ending");
	if (type == CONTROL_ENTER)
		return enter(requests, request, answer, error);
	if (type == CONTROL_ALLOW)
		return allow_grant(requests->sandbox, request, error) < 0 ? -1 : 1;
	if (type == CONTROL_OPEN)
		return open_for_copy(requests, answer, error);
	return error_set(error, ERROR_SANDBOX_UNAVAILABLE, "the sandbox got no request");
}

void requests_join(struct requests *requests)
{
	requests->server.handle = handle;
	control_server_join(&requests->server, &requests->sandbox->loop);
}

bool requests_are_busy(const struct requests *requests)
{
	VEC_EACH (connection, &requests->server.connections) {
		enum control_type type = (*connection)->granted.message.type;

		if (type == CONTROL_ENTER || type == CONTROL_OPEN)
			return true;
	}
	return false;
}

void requests_end_copies(const struct requests *requests)
{
	AUTO(control_packet) struct control_packet ending = control_packet_of(CONTROL_ENDING);

	control_server_tell(&requests->server, CONTROL_OPEN, &ending);
}

void requests_tell_ending(const struct requests *requests)
{
	VEC_EACH (connection, &requests->server.connections) {
		AUTO(control_packet)
		struct control_packet ending = control_packet_of(CONTROL_ENDING);

		if ((*connection)->granted.message.type != CONTROL_ENTER)
			continue;
		summarize(requests, *connection, &ending);
		control_send((*connection)->socket, &ending);
	}
}

bool requests_tell_stopped(const struct requests *requests, bool failed,
			   const struct strings *lines)
{
	AUTO(control_packet) struct control_packet done = control_packet_of(CONTROL_DONE);

	done.message.failed = failed;
	control_packet_add_all(&done, WORD_NOTICE, lines);
	return control_server_tell(&requests->server, CONTROL_STOP, &done) > 0;
}
