#include "launcher/net/network.h"

#include <signal.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/fd.h"
#include "base/loop.h"
#include "base/process.h"
#include "base/signals.h"
#include "launcher/mount/reopen.h"
#include "launcher/net/routes.h"
#include "launcher/net/rules.h"

static const uint64_t list_patience = SECOND;

struct network {
	pid_t helper; /* 0 once it was waited for */
	int control;
	int deny_log;
	int netlink;
	struct grants staged; /* it owns their listeners */
	bool is_live;         /* its first grants are committed */
	bool owes_answer;     /* to a WIRE_LIST that was given up */
	bool is_lost;         /* the helper ended before the sandbox did */
};

static void grants_cleanup(struct grants *grants)
{
	VEC_EACH (grant, grants)
		fd_cleanup(&grant->listener);
	free(grants->items);
	*grants = (struct grants){ 0 };
}

static int publish(struct grants *grants, const struct port_rule *rule, int family,
		   struct error *error)
{
	union address address = address_loopback(family, rule->listen);
	AUTO(fd) int fd = socket(family, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);

	if (fd < 0 || address_listen(&address, fd, SOCK_STREAM) < 0) {
		if (address_family_missing(&address))
			return 0;
		error_errno(error, ERROR_PORT_UNAVAILABLE, "can't publish on the host's port %u",
			    rule->listen);
		error_hint(error, "pick another port on the host: --publish PORT:%u",
			   rule->connect);
		return error_at(error, rule->from.origin);
	}
	VEC_PUSH(grants, (struct grant){ GRANT_PUBLISH, fd_steal(&fd), .port = rule->connect });
	return 0;
}

static int gather(const struct network_policy *granted, const struct network_policy *wanted,
		  struct grants *grants, struct error *error)
{
	for (size_t i = granted->forward.count; i < wanted->forward.count; i++) {
		const struct port_rule *rule = &wanted->forward.items[i];

		VEC_PUSH(grants, (struct grant){ GRANT_FORWARD, -1, .listen = rule->listen,
						 .port = rule->connect });
	}
	for (size_t i = granted->publish.count; i < wanted->publish.count; i++)
		if (publish(grants, &wanted->publish.items[i], AF_INET, error) < 0 ||
		    publish(grants, &wanted->publish.items[i], AF_INET6, error) < 0)
			return -1;
	if (wanted->mode != NETWORK_ALLOWLIST)
		return 0;
	for (size_t i = granted->allow.count; i < wanted->allow.count; i++) {
		const struct host_rule *rule = &wanted->allow.items[i];
		struct grant grant = { GRANT_ALLOW, -1, .port = rule->port,
				       .private = rule->private };

		snprintf(grant.host, sizeof(grant.host), "%s", rule->host);
		VEC_PUSH(grants, grant);
	}
	return 0;
}

int network_try_ports(const struct network_policy *policy, struct error *error)
{
	AUTO(grants) struct grants grants = { 0 };

	return network_needs_helper(policy)
		       ? gather(&(struct network_policy){ 0 }, policy, &grants, error)
		       : 0;
}

/* The helper gets these two variables and no other. As in curl, the lower case wins. */
static void pass_variable(struct strings *environment, const char *name, const char *upper)
{
	const char *value = getenv(name);

	if (!value || !*value)
		value = getenv(upper);
	strings_take(environment, xasprintf("%s=%s", name, value ? value : ""));
}

static int spawn(struct network *network, const char *sandbox_name,
		 const struct network_gateway *gateway, struct error *error)
{
	AUTO(string) char *program = process_companion("pinwrap-net", error);
	AUTO(strings) struct strings environment = { 0 };
	/* No send waits for ever on a helper that is stopped. */
	const struct timeval send_patience = { .tv_sec = 5 };
	struct wire_setup setup = { .version = PINWRAP_VERSION,
				    .gateway = gateway ? gateway->channel : -1 };
	AUTO(buffer) struct buffer bytes = { 0 };
	int pair[2];

	if (!program)
		return -1;
	setup.deny_log = network->deny_log = memfd_create("deny-log", MFD_CLOEXEC);
	snprintf(setup.sandbox_name, sizeof(setup.sandbox_name), "%s", sandbox_name);
	buffer_append(&bytes, &setup, sizeof(setup));
	if (gateway)
		buffer_append(&bytes, gateway->hosts.items,
			      gateway->hosts.count * sizeof(struct grant));

	AUTO(fd) int input = setup.deny_log < 0 ? -1 : fd_from_bytes(bytes.data, bytes.length);

	if (input < 0 || socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, pair) < 0)
		return error_errno(error, ERROR_IO, "can't prepare the network helper");

	AUTO(fd) int theirs = pair[1];

	network->control = pair[0];
	setsockopt(pair[0], SOL_SOCKET, SO_SNDTIMEO, &send_patience, sizeof(send_patience));
	pass_variable(&environment, "https_proxy", "HTTPS_PROXY");
	pass_variable(&environment, "no_proxy", "NO_PROXY");

	pid_t pid = process_spawn(&(struct process){
		.program = program,
		.argv = (char *[]){ program, NULL },
		.environment = environment.items,
		.streams = { input, theirs, -1 },
		.inherited = (int[]){ network->deny_log, setup.gateway },
		.inherited_count = gateway ? 2 : 1,
		.own_session = true,
	});

	if (pid < 0)
		return error_errno(error, ERROR_SANDBOX_UNAVAILABLE, "can't start %s", program);
	network->helper = pid;
	return 0;
}

int network_prepare(const struct network_policy *policy, const char *sandbox_name,
		    const struct network_gateway *gateway, struct network **result,
		    struct error *error)
{
	*result = NULL;
	if (!network_needs_helper(policy))
		return 0;

	AUTO(network) struct network *network = xcalloc(1, sizeof(*network));

	network->control = network->deny_log = network->netlink = -1;
	if (gather(&(struct network_policy){ 0 }, policy, &network->staged, error) < 0 ||
	    spawn(network, sandbox_name, gateway, error) < 0)
		return -1;
	*result = STEAL(network);
	return 0;
}

static bool await_control(const struct network *network, short events, uint64_t deadline)
{
	return loop_poll(&(struct pollfd){ .fd = network->control, .events = events }, 1,
			 deadline) > 0;
}

/* Returns the wait status. The helper is killed unless it ends in time by itself. */
static int end_helper(struct network *network, uint64_t patience)
{
	if (!await_control(network, 0, clock_now() + patience))
		kill(network->helper, SIGKILL);

	int status = process_wait(network->helper);

	network->helper = 0;
	return status;
}

/* At the end of its input the helper leaves at once, and takes its children with it. */
static void dismiss_helper(struct network *network)
{
	if (!network->helper)
		return;
	shutdown(network->control, SHUT_WR);
	end_helper(network, SECOND);
	network->is_lost = true;
}

static int refuse_silent(struct network *network, struct error *error)
{
	error_errno(error, ERROR_SANDBOX_UNAVAILABLE, "the network helper did not answer");
	dismiss_helper(network);
	return -1;
}

/* A signal ends a launch, but during a run it is the command's. */
static int take_answer(struct network *network, uint64_t deadline, int *reply_fd,
		       struct error *error)
{
	errno = ETIMEDOUT;
	if (network->is_live ? !await_control(network, POLLIN, deadline)
			     : signals_wait_readable(network->control, deadline) < 0)
		return refuse_silent(network, error);
	return wire_take_answer(network->control, reply_fd, error);
}

static int ask(struct network *network, struct wire_message request, uint64_t deadline,
	       struct error *error)
{
	return wire_send(network->control, &request, -1) < 0
		       ? refuse_silent(network, error)
		       : take_answer(network, deadline, NULL, error);
}

int network_attach(struct network *network, struct network_target target, uint64_t deadline,
		   struct error *error)
{
	struct stat ours;
	struct stat theirs;

	if (stat("/proc/self/ns/net", &ours) < 0 || fstat(target.network_namespace, &theirs) < 0)
		return error_errno(error, ERROR_SANDBOX_UNAVAILABLE,
				   "can't identify the sandbox's network namespace");
	/* The routes there are changed. */
	if (fd_same_file(&ours, &theirs))
		return error_set(error, ERROR_SANDBOX_UNAVAILABLE,
				 "the sandbox has no network namespace of its own");
	if (wire_send(network->control, &(struct wire_message){ .kind = WIRE_ATTACH },
		      target.network_namespace) < 0)
		return refuse_silent(network, error);

	/* Where this fails, the file says so. */
	AUTO(fd)
	int status = reopen_for_writing(target.mount_namespace, DENY_STATUS_FILE, deadline);

	if (take_answer(network, deadline, &network->netlink, error) < 0)
		return -1;
	return wire_send(network->control, &(struct wire_message){ .kind = WIRE_STATUS_FILE },
			 status) < 0
		       ? refuse_silent(network, error)
		       : 0;
}

/* Whether the answer to WIRE_LIST has come by the deadline. */
static bool take_listing(struct network *network, uint64_t deadline)
{
	struct wire_message answer;

	network->owes_answer = !await_control(network, POLLIN, deadline);
	if (!network->owes_answer && wire_receive(network->control, &answer, NULL) < 0)
		dismiss_helper(network);
	return !network->owes_answer && !network->is_lost;
}

/* A helper that is stopped costs one wait, not one for each client. */
static bool ask_listing(struct network *network, uint64_t since)
{
	struct wire_message request = { .kind = WIRE_LIST, .since = since };

	if (network->is_lost || (network->owes_answer && !take_listing(network, 0)))
		return false;
	if (wire_send(network->control, &request, -1) == 0)
		return take_listing(network, clock_now() + list_patience);
	dismiss_helper(network);
	return false;
}

void network_list(struct network *network, uint64_t since, struct network_log *log)
{
	if (!network)
		return;
	if (ask_listing(network, since)) {
		network_log_read(log, network->deny_log, DENY_TABLE_LISTED, since);
		return;
	}
	if (network->is_lost)
		network_log_read(log, network->deny_log, DENY_TABLE_ALL, since);
	VEC_PUSH(&log->entries,
		 (struct deny_entry){ .kind = network->is_lost ? DENY_HELPER_LOST
							       : DENY_HELPER_SILENT });
}

int network_stage(struct network *network, const struct network_policy *granted,
		  const struct network_policy *wanted, struct error *error)
{
	if (!ask_listing(network, NEVER)) {
		error_set(error, ERROR_SANDBOX_UNAVAILABLE, "the sandbox's network helper %s",
			  network->is_lost ? "has ended" : "does not answer");
		return error_hint(error, network->is_lost ? "stop the sandbox, and start it anew"
							  : "try again");
	}
	if (gather(granted, wanted, &network->staged, error) == 0)
		return 0;
	grants_cleanup(&network->staged);
	return -1;
}

int network_propose(struct network *network, const struct network_policy *wanted, uint64_t deadline,
		    struct error *error)
{
	AUTO(grants) struct grants grants = network->staged;
	struct wire_message request = { .kind = WIRE_PROPOSE,
					.allowlist = wanted->mode == NETWORK_ALLOWLIST };

	network->staged = (struct grants){ 0 };
	VEC_EACH (grant, &grants)
		if (wire_send(network->control,
			      &(struct wire_message){ .kind = WIRE_GRANT, .grant = *grant },
			      grant->listener) < 0)
			return refuse_silent(network, error);
	return ask(network, request, deadline, error);
}

int network_commit(struct network *network, const struct network_policy *wanted, uint64_t deadline,
		   struct error *error)
{
	if (routes_set(network->netlink, wanted, error) < 0) {
		network_abort(network, deadline);
		return -1;
	}
	if (ask(network, (struct wire_message){ .kind = WIRE_COMMIT }, deadline, error) < 0)
		return -1;
	network->is_live = true;
	return 0;
}

void network_abort(struct network *network, uint64_t deadline)
{
	AUTO(error) struct error shows_later = { 0 };

	ask(network, (struct wire_message){ .kind = WIRE_ABORT }, deadline, &shows_later);
}

static bool is_of_policy(const struct deny_entry *entry)
{
	return entry->kind != DENY_LOCALHOST;
}

void network_finish(struct network *network, struct network_log *log)
{
	if (!network || !network->is_live)
		return;
	network->is_live = false;
	if (network->helper) {
		int sent = wire_send(network->control,
				     &(struct wire_message){ .kind = WIRE_FINISH }, -1);

		network->is_lost =
			end_helper(network, (DRAIN_SECONDS + 2) * SECOND) > 0 || sent < 0;
	}
	network_log_read(log, network->deny_log, DENY_TABLE_ALL, 0);
	network_log_keep(log, is_of_policy);
	if (network->is_lost)
		VEC_PUSH(&log->entries, (struct deny_entry){ .kind = DENY_HELPER_LOST });
}

void network_free(struct network *network)
{
	dismiss_helper(network);
	grants_cleanup(&network->staged);
	fd_cleanup(&network->control);
	fd_cleanup(&network->deny_log);
	fd_cleanup(&network->netlink);
	free(network);
}
