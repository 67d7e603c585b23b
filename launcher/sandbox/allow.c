#include "launcher/sandbox/allow.h"

#include <linux/openat2.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/fd.h"
#include "launcher/mount/system.h"
#include "policy/endpoint.h"

static const uint64_t patience = 10 * SECOND;

static bool has_host(const struct network_policy *policy, const struct host_rule *wanted)
{
	VEC_EACH (rule, &policy->allow)
		if (strcmp(rule->host, wanted->host) == 0 && rule->port == wanted->port &&
		    rule->private >= wanted->private)
			return true;
	return false;
}

static void add_hosts(struct network_policy *policy, const struct network_policy *more)
{
	VEC_EACH (rule, &more->allow)
		if (!has_host(policy, rule))
			VEC_PUSH(&policy->allow,
				 (struct host_rule){ xstrdup(rule->host), rule->port,
						     .private = rule->private });
}

static int add_port(struct port_rules *rules, const struct port_rule *wanted, const char *verb,
		    struct error *error)
{
	VEC_EACH (rule, rules) {
		if (rule->listen != wanted->listen)
			continue;
		if (rule->connect == wanted->connect)
			return 0;
		error_set(error, ERROR_POLICY_CONFLICT, "port %u is %s to port %u already",
			  rule->listen, verb, rule->connect);
		return error_hint(error, "listen on another port: OTHER:%u", wanted->connect);
	}
	VEC_PUSH(rules, (struct port_rule){ .listen = wanted->listen, .connect = wanted->connect });
	return 0;
}

/* Leaves out what `policy` has already. Hosts count only if `more` is an allowlist. */
static int add_rules(struct network_policy *policy, const struct network_policy *more,
		     struct error *error)
{
	if (more->mode == NETWORK_ALLOWLIST) {
		policy->mode = NETWORK_ALLOWLIST;
		add_hosts(policy, more);
	}
	VEC_EACH (rule, &more->forward)
		if (add_port(&policy->forward, rule, "forwarded", error) < 0)
			return -1;
	VEC_EACH (rule, &more->publish)
		if (add_port(&policy->publish, rule, "published", error) < 0)
			return -1;
	return 0;
}

static int read_ports(const struct control_packet *request, enum control_tag tag,
		      struct port_rules *rules, struct error *error)
{
	AUTO(strings) struct strings texts = { 0 };

	control_packet_words(request, tag, &texts);
	VEC_EACH (text, &texts)
		if (endpoint_parse_ports(*text, VEC_PUSH(rules, (struct port_rule){ 0 }), error) <
		    0)
			return -1;
	return 0;
}

static int read_request(const struct control_packet *request, struct network_policy *asked,
			struct error *error)
{
	AUTO(strings) struct strings hosts = { 0 };
	const struct host_rule model = { .private = request->message.private != 0 };

	control_packet_words(request, WORD_ALLOW, &hosts);
	asked->mode = hosts.count > 0 ? NETWORK_ALLOWLIST : NETWORK_NONE;
	VEC_EACH (host, &hosts)
		if (endpoint_add_host(asked, *host, model, error) < 0)
			return -1;
	if (read_ports(request, WORD_FORWARD, &asked->forward, error) < 0)
		return -1;
	return read_ports(request, WORD_PUBLISH, &asked->publish, error);
}

/* A file that leads the sandbox's programs to the helper's name server. */
struct name_file {
	const char *path;
	const char *text;
	char *target; /* where the path leads inside; NULL if nothing is to be mounted */
};

static bool holds(int fd, const char *text)
{
	AUTO(fd) int file = fd_reopen(fd, O_RDONLY);
	AUTO(buffer) struct buffer content = { 0 };

	return file >= 0 && fd_read_all(file, strlen(text), &content) == 0 &&
	       content.length == strlen(text) && memcmp(content.data, text, content.length) == 0;
}

static int find_target(const struct sandbox *sandbox, struct name_file *file, struct error *error)
{
	const struct source *source = sources_find(sandbox->launch->sources, file->path);
	struct open_how how = { .flags = O_PATH | O_CLOEXEC,
				.resolve = RESOLVE_IN_ROOT | RESOLVE_NO_MAGICLINKS };
	struct stat status;

	/* As at a launch, a file that the policy names wins. */
	if (source && source->rule)
		return 0;

	AUTO(fd)
	int fd = (int)syscall(SYS_openat2, sandbox->init.root, file->path, &how, sizeof(how));

	if (fd < 0 && errno == ENOENT)
		return 0;
	if (fd >= 0 && fd_stat(fd, &status) == 0 && S_ISREG(status.st_mode) &&
	    (holds(fd, file->text) || (file->target = fd_path(fd))))
		return 0;
	error_set(error, ERROR_SANDBOX_UNAVAILABLE,
		  "can't allow a host now: the sandbox's %s is no regular file", file->path);
	return error_hint(error, "start the sandbox anew, with --net allowlist");
}

static int cover(const struct sandbox *sandbox, const struct name_file *file, struct error *error)
{
	AUTO(fd) int content = fd_from_bytes(file->text, strlen(file->text));
	const struct source source = { .fd = content, .status.st_mode = S_IFREG | 0644 };
	AUTO(error) struct error cause = { 0 };

	if (guard_attach(sandbox->guard,
			 (struct attachment){ .kind = OP_FILE_MOUNT,
					      .target = file->target,
					      .op = &(struct mount_op){ .source = &source } },
			 &cause) == 0)
		return 0;
	error_set(error, ERROR_SANDBOX_UNAVAILABLE, "can't allow a host now: %s",
		  cause.faults.items[0].message);
	return error_hint(error, "start the sandbox anew, with --net allowlist");
}

/* The first file does nothing without the second. With neither, the C library asks 127.0.0.1. */
static int lead_to_name_server(const struct sandbox *sandbox, const struct network_policy *wanted,
			       struct error *error)
{
	struct name_file files[] = {
		{ .path = "/etc/resolv.conf", .text = network_resolv_conf(wanted) },
		{ .path = "/etc/nsswitch.conf", .text = system_nsswitch_conf(wanted->mode) },
	};
	int result = 0;

	if (wanted->mode != NETWORK_ALLOWLIST ||
	    sandbox->launch->policy->network.mode == NETWORK_ALLOWLIST)
		return 0;
	for (size_t i = 0; i < ARRAY_SIZE(files) && result == 0; i++)
		result = find_target(sandbox, &files[i], error);
	for (size_t i = 0; i < ARRAY_SIZE(files); i++) {
		if (result == 0 && files[i].target)
			result = cover(sandbox, &files[i], error);
		free(files[i].target);
	}
	return result;
}

static int widen(const struct sandbox *sandbox, struct network *network,
		 const struct network_policy *wanted, struct error *error)
{
	if (network_propose(network, wanted, clock_now() + patience, error) < 0)
		return -1;
	if (lead_to_name_server(sandbox, wanted, error) == 0)
		return network_commit(network, wanted, clock_now() + patience, error);
	network_abort(network, clock_now() + patience);
	return -1;
}

static int start_helper(struct sandbox *sandbox, const struct network_policy *wanted,
			struct error *error)
{
	AUTO(network) struct network *network = NULL;

	if (network_prepare(wanted, sandbox->launch->options.name,
			    gateway_for_network(&sandbox->launch->gateway), &network, error) < 0)
		return -1;
	if (network && (network_attach(network, sandbox_network_target(sandbox),
				       clock_now() + patience, error) < 0 ||
			widen(sandbox, network, wanted, error) < 0))
		return -1;
	sandbox->network = STEAL(network);
	return 0;
}

int allow_grant(struct sandbox *sandbox, const struct control_packet *request, struct error *error)
{
	const struct network_policy *initial = &sandbox->launch->policy->network;
	AUTO(network_policy) struct network_policy asked = { 0 };
	AUTO(network_policy) struct network_policy granted = { 0 };
	AUTO(network_policy) struct network_policy wanted = { 0 };

	if (read_request(request, &asked, error) < 0)
		return -1;
	if (initial->mode == NETWORK_HOST) {
		error_set(error, ERROR_POLICY_CONFLICT,
			  "the sandbox has the host's network, so there is nothing to allow");
		return error_hint(error, "it reaches what the host does, on the same ports");
	}
	if (add_rules(&granted, initial, error) < 0 ||
	    add_rules(&granted, &sandbox->allowed, error) < 0 ||
	    add_rules(&wanted, &granted, error) < 0 || add_rules(&wanted, &asked, error) < 0 ||
	    network_check(&wanted, error) < 0)
		return -1;
	if (!sandbox->network) {
		if (start_helper(sandbox, &wanted, error) < 0)
			return -1;
	} else if (network_stage(sandbox->network, &granted, &wanted, error) < 0 ||
		   widen(sandbox, sandbox->network, &wanted, error) < 0) {
		return -1;
	}
	return add_rules(&sandbox->allowed, &asked, error);
}
