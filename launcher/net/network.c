#include "launcher/net/network.h"

#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/fd.h"
#include "base/process.h"
#include "base/signals.h"
#include "launcher/net/rules.h"

struct network {
	pid_t helper; /* 0 once it was waited for */
	int control;
	int deny_log;
	bool attached;
};

/* What the helper is started with. */
struct helper_input {
	struct buffer rules;
	VEC(int) descriptors;
};

static void helper_input_cleanup(struct helper_input *helper_input)
{
	VEC_EACH (fd, &helper_input->descriptors)
		fd_cleanup(fd);
	free(helper_input->descriptors.items);
	buffer_cleanup(&helper_input->rules);
}

static int check_unchanged(const struct port_rules *rules, const char *key, struct error *error)
{
	int result = 0;

	VEC_EACH (rule, rules) {
		if (rule->listen == rule->connect)
			continue;
		error_set(error, ERROR_POLICY_CONFLICT,
			  "can't %s %u:%u when the sandbox has the host's network", key,
			  rule->listen, rule->connect);
		error_hint(error, "use port %u itself, or another network mode", rule->connect);
		result = error_at(error, rule->from.origin);
	}
	return result;
}

/* Whether the helper itself listens on that port of the sandbox's localhost. */
static bool is_forwarded(const struct network_policy *policy, uint16_t port)
{
	VEC_EACH (rule, &policy->forward) {
		if (rule->listen == port)
			return true;
	}
	VEC_EACH (rule, &policy->allow) {
		union address address;

		if (policy->mode == NETWORK_ALLOWLIST && rule->port == port &&
		    rules_fixed_address(rule->host, port, &address) &&
		    address_is_localhost(&address))
			return true;
	}
	return false;
}

int network_check(const struct network_policy *policy, struct error *error)
{
	int result = 0;

	if (policy->mode == NETWORK_HOST) {
		result = check_unchanged(&policy->forward, "forward", error);
		return check_unchanged(&policy->publish, "publish", error) < 0 ? -1 : result;
	}
	VEC_EACH (publish, &policy->publish) {
		if (!is_forwarded(policy, publish->connect))
			continue;
		error_set(error, ERROR_POLICY_CONFLICT,
			  "port %u in the sandbox is published, and also leads to the host",
			  publish->connect);
		error_hint(error,
			   "forward or allow a server on the host; publish one in the sandbox");
		result = error_at(error, publish->from.origin);
	}
	return result;
}

const char *network_resolv_conf(const struct network_policy *policy)
{
	return policy->mode == NETWORK_ALLOWLIST ? "nameserver 127.0.0.1\nsearch .\n" : NULL;
}

static void add_grant(struct helper_input *helper_input, const struct grant *grant)
{
	buffer_append(&helper_input->rules, grant, sizeof(*grant));
}

static int publish(struct helper_input *helper_input, const struct port_rule *rule, int family,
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
	add_grant(helper_input,
		  &(struct grant){ .kind = GRANT_PUBLISH, .listener = fd, .port = rule->connect });
	VEC_PUSH(&helper_input->descriptors, fd_steal(&fd));
	return 0;
}

static int publish_all(struct helper_input *helper_input, const struct network_policy *policy,
		       struct error *error)
{
	VEC_EACH (rule, &policy->publish)
		if (publish(helper_input, rule, AF_INET, error) < 0 ||
		    publish(helper_input, rule, AF_INET6, error) < 0)
			return -1;
	return 0;
}

static int gather(const struct network_policy *policy, int deny_log,
		  struct helper_input *helper_input, struct error *error)
{
	struct wire_setup setup = { .version = PINWRAP_VERSION,
				    .deny_log = fd_duplicate(deny_log),
				    .allowlist = policy->mode == NETWORK_ALLOWLIST };

	if (setup.deny_log < 0)
		return error_errno(error, ERROR_IO, "can't make the network helper's log");
	VEC_PUSH(&helper_input->descriptors, setup.deny_log);
	buffer_append(&helper_input->rules, &setup, sizeof(setup));
	VEC_EACH (rule, &policy->forward)
		add_grant(helper_input, &(struct grant){ .kind = GRANT_FORWARD,
							 .listen = rule->listen,
							 .port = rule->connect });
	if (publish_all(helper_input, policy, error) < 0)
		return -1;
	VEC_EACH (rule, &policy->allow) {
		struct grant grant = { GRANT_ALLOW, .port = rule->port, .private = rule->private };

		snprintf(grant.host, sizeof(grant.host), "%s", rule->host);
		if (setup.allowlist)
			add_grant(helper_input, &grant);
	}
	return 0;
}

/* The helper gets these two variables and no other. As in curl, the lower case wins. */
static void pass_variable(struct strings *environment, const char *name, const char *upper)
{
	const char *value = getenv(name);

	if (!value || !*value)
		value = getenv(upper);
	strings_take(environment, xasprintf("%s=%s", name, value ? value : ""));
}

static int spawn(struct network *network, const struct helper_input *helper_input,
		 struct error *error)
{
	AUTO(string) char *program = process_companion("pinwrap-net", error);
	AUTO(strings) struct strings environment = { 0 };
	AUTO(fd) int rules = fd_from_bytes(helper_input->rules.data, helper_input->rules.length);
	int pair[2];

	if (!program)
		return -1;
	if (rules < 0 || socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, pair) < 0)
		return error_errno(error, ERROR_IO, "can't prepare the network helper");

	AUTO(fd) int theirs = pair[1];

	network->control = pair[0];
	pass_variable(&environment, "https_proxy", "HTTPS_PROXY");
	pass_variable(&environment, "no_proxy", "NO_PROXY");

	pid_t pid = process_spawn(&(struct process){
		.program = program,
		.argv = (char *[]){ program, NULL },
		.environment = environment.items,
		.streams = { rules, theirs, -1 },
		.inherited = helper_input->descriptors.items,
		.inherited_count = helper_input->descriptors.count,
		.own_session = true,
	});

	if (pid < 0)
		return error_errno(error, ERROR_SANDBOX_UNAVAILABLE, "can't start %s", program);
	network->helper = pid;
	return 0;
}

static bool needs_helper(const struct network_policy *policy)
{
	bool has_ports = policy->forward.count > 0 || policy->publish.count > 0;

	return policy->mode == NETWORK_ALLOWLIST || (policy->mode == NETWORK_NONE && has_ports);
}

int network_try_ports(const struct network_policy *policy, struct error *error)
{
	AUTO(helper_input) struct helper_input helper_input = { 0 };

	return needs_helper(policy) ? publish_all(&helper_input, policy, error) : 0;
}

int network_prepare(const struct network_policy *policy, struct network **result,
		    struct error *error)
{
	*result = NULL;
	if (!needs_helper(policy))
		return 0;

	AUTO(network) struct network *network = xcalloc(1, sizeof(*network));
	AUTO(helper_input) struct helper_input helper_input = { 0 };

	network->control = -1;
	network->deny_log = memfd_create("deny-log", MFD_CLOEXEC);
	if (gather(policy, network->deny_log, &helper_input, error) < 0 ||
	    spawn(network, &helper_input, error) < 0)
		return -1;
	*result = STEAL(network);
	return 0;
}

int network_attach(struct network *network, int network_namespace, uint64_t deadline,
		   struct error *error)
{
	struct stat ours;
	struct stat theirs;

	if (!network)
		return 0;
	if (stat("/proc/self/ns/net", &ours) < 0 || fstat(network_namespace, &theirs) < 0)
		return error_errno(error, ERROR_SANDBOX_UNAVAILABLE,
				   "can't identify the sandbox's network namespace");
	/* The helper changes the routes there. */
	if (fd_same_file(&ours, &theirs))
		return error_set(error, ERROR_SANDBOX_UNAVAILABLE,
				 "the sandbox has no network namespace of its own");
	if (wire_send(network->control, &(struct wire_message){ .kind = WIRE_ATTACH },
		      network_namespace) < 0 ||
	    signals_wait_readable(network->control, deadline) < 0)
		return error_errno(error, ERROR_SANDBOX_UNAVAILABLE,
				   "the network helper did not answer");
	if (wire_take_answer(network->control, NULL, error) < 0)
		return -1;
	network->attached = true;
	return 0;
}

/* Returns the wait status. The helper is killed unless it ends in time by itself. */
static int end_helper(struct network *network, int seconds)
{
	struct pollfd gone = { .fd = network->control };

	if (TEMP_FAILURE_RETRY(poll(&gone, 1, seconds * 1000)) <= 0)
		kill(network->helper, SIGKILL);

	int status = process_wait(network->helper);

	network->helper = 0;
	return status;
}

void network_finish(struct network *network, struct network_log *log)
{
	if (!network || !network->attached || !network->helper)
		return;

	int sent = wire_send(network->control, &(struct wire_message){ .kind = WIRE_FINISH }, -1);

	log->helper_lost = end_helper(network, DRAIN_SECONDS + 2) > 0 || sent < 0;
	network_log_read(log, network->deny_log);
}

void network_free(struct network *network)
{
	/* At the end of its input the helper leaves at once, and takes its child with it. */
	if (network->helper) {
		shutdown(network->control, SHUT_WR);
		end_helper(network, 1);
	}
	fd_cleanup(&network->control);
	fd_cleanup(&network->deny_log);
	free(network);
}
