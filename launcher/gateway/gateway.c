#include "launcher/gateway/gateway.h"

#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/fd.h"
#include "base/process.h"
#include "base/signals.h"
#include "launcher/gateway/secret.h"
#include "launcher/launch/environment.h"
#include "launcher/mount/protect.h"

static const uint64_t start_patience = 30 * SECOND;

static const char *const trust_paths[TRUST_FILE_COUNT] = {
	[TRUST_BUNDLE] = SETUP_TRUST_DIRECTORY "/bundle.pem",
	[TRUST_EXTRA] = SETUP_TRUST_DIRECTORY "/extra.pem",
	[TRUST_JAVA] = SETUP_TRUST_DIRECTORY "/bundle.jks",
};

/* Each names a file of roots for some clients. */
static const struct {
	const char *name;
	enum trust_list file;
} trust_variables[] = {
	{ "SSL_CERT_FILE", TRUST_BUNDLE },      { "CURL_CA_BUNDLE", TRUST_BUNDLE },
	{ "REQUESTS_CA_BUNDLE", TRUST_BUNDLE }, { "GIT_SSL_CAINFO", TRUST_BUNDLE },
	{ "CARGO_HTTP_CAINFO", TRUST_BUNDLE },  { "AWS_CA_BUNDLE", TRUST_BUNDLE },
	{ "NODE_EXTRA_CA_CERTS", TRUST_EXTRA }, { "DENO_CERT", TRUST_EXTRA },
};

/* Straight into the file, so that no buffer is left with a value. */
static int put(int setup, enum setup_tag tag, const char *text)
{
	return fd_write_all(setup, &(char){ (char)tag }, 1) |
	       fd_write_all(setup, text, strlen(text) + 1);
}

static int put_number(int setup, enum setup_tag tag, int number, const char *rest)
{
	AUTO(string) char *text = xasprintf("%d %s", number, rest);

	return put(setup, tag, text);
}

static int put_credential(int setup, const struct credential_rule *rule,
			  const struct secret *secret)
{
	int result = put(setup, SETUP_NAME, rule->name);

	result |= put(setup, SETUP_PLACEHOLDER, secret->placeholder);
	result |= put(setup, SETUP_VALUE, secret->value);
	result |=
		put(setup, SETUP_HEADER, rule->header.value ? rule->header.value : "Authorization");
	VEC_EACH (host, &rule->hosts)
		result |= put_number(setup, host->is_plain ? SETUP_PLAIN_HOST : SETUP_TLS_HOST,
				     host->rule.port, host->rule.host);
	VEC_EACH (path, &rule->paths)
		result |= put(setup, SETUP_PATH, path->text);
	VEC_EACH (path, &rule->except)
		result |= put(setup, SETUP_EXCEPTION, path->text);
	return result;
}

static int put_setup(int setup, const struct gateway *gateway, const struct policy *policy,
		     const struct secret *secrets, int channel)
{
	int result = put(setup, SETUP_VERSION, PINWRAP_VERSION);

	result |= put_number(setup, SETUP_CHANNEL, channel, "");
	for (size_t i = 0; i < TRUST_FILE_COUNT; i++)
		result |= put_number(setup, SETUP_TRUST_FILE, gateway->trust_files[i], "");
	for (size_t i = 0; i < ARRAY_SIZE(trust_variables); i++) {
		const char *path = environment_value(policy, trust_variables[i].name);

		if (path)
			result |= put(setup, SETUP_OTHER_ROOTS, path);
	}
	for (size_t i = 0; i < policy->credentials.count; i++)
		if (secrets[i].value[0])
			result |= put_credential(setup, &policy->credentials.items[i], &secrets[i]);
	return result < 0 || lseek(setup, 0, SEEK_SET) < 0 ? -1 : 0;
}

static void pass_variable(struct strings *environment, const char *name)
{
	if (getenv(name))
		strings_take(environment, xasprintf("%s=%s", name, getenv(name)));
}

static int open_pair(int flags, int *ours, int *theirs)
{
	int ends[2] = { -1, -1 };
	int result = socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC | flags, 0, ends);

	*ours = ends[0];
	*theirs = ends[1];
	return result;
}

/*
 * The descriptors that wait in a socket count against the limit on open files of every process of
 * this user that sends one. So the channel holds only a few, and the rest wait in the helper.
 */
static int open_channel(int *helper, int *gateway)
{
	const int bytes = 4096;

	if (open_pair(SOCK_NONBLOCK, helper, gateway) < 0)
		return -1;
	return setsockopt(*helper, SOL_SOCKET, SO_SNDBUF, &bytes, sizeof(bytes));
}

static int spawn(struct gateway *gateway, char *program, const struct policy *policy,
		 const struct secret *secrets, struct error *error)
{
	AUTO(fd) int setup = fd_from_bytes("", 0);
	AUTO(fd) int control = -1;
	AUTO(fd) int channel = -1;
	AUTO(strings) struct strings environment = { 0 };
	int inherited[TRUST_FILE_COUNT + 1];

	if (setup < 0 || open_pair(0, &gateway->control, &control) < 0 ||
	    open_channel(&gateway->network.channel, &channel) < 0 ||
	    put_setup(setup, gateway, policy, secrets, channel) < 0)
		return error_errno(error, ERROR_IO, "can't prepare the gateway");
	memcpy(inherited, gateway->trust_files, sizeof(gateway->trust_files));
	inherited[TRUST_FILE_COUNT] = channel;
	pass_variable(&environment, "SSL_CERT_FILE");
	pass_variable(&environment, "SSL_CERT_DIR");

	pid_t pid = process_spawn(&(struct process){ .program = program,
						     .argv = (char *[]){ program, NULL },
						     .environment = environment.items,
						     .streams = { setup, control, -1 },
						     .inherited = inherited,
						     .inherited_count = ARRAY_SIZE(inherited),
						     .own_session = true });

	if (pid < 0)
		return error_errno(error, ERROR_SANDBOX_UNAVAILABLE, "can't start %s", program);
	gateway->pid = pid;
	return 0;
}

static void add_credential(struct gateway *gateway, const struct credential_rule *rule,
			   const struct secret *secret)
{
	strings_take(&gateway->variables,
		     xasprintf("%s=%s", rule->variable.value, secret->placeholder));
	VEC_EACH (host, &rule->hosts) {
		struct grant grant = { GRANT_ALLOW, -1, .port = host->rule.port };

		snprintf(grant.host, sizeof(grant.host), "%s", host->rule.host);
		VEC_PUSH(&gateway->network.hosts, grant);
	}
}

static void add_trust_variables(struct gateway *gateway, const struct policy *policy)
{
	const char *java = environment_value(policy, "JAVA_TOOL_OPTIONS");

	for (size_t i = 0; i < ARRAY_SIZE(trust_variables); i++)
		strings_take(&gateway->variables, xasprintf("%s=%s", trust_variables[i].name,
							    trust_paths[trust_variables[i].file]));
	strings_take(&gateway->variables,
		     xasprintf("JAVA_TOOL_OPTIONS=%s%s-Djavax.net.ssl.trustStore=%s",
			       java ? java : "", java ? " " : "", trust_paths[TRUST_JAVA]));
}

static int refuse_host_network(const struct policy *policy, struct error *error)
{
	error_set(
		error, ERROR_POLICY_CONFLICT,
		"a credential works only through the allowlist, and the sandbox has the host's network");
	error_hint(
		error,
		"name the hosts with --allow; or leave out the credential, and pass its variable in");
	return error_at(error, policy->network.mode_from.origin);
}

static int open_with(struct gateway *gateway, struct policy *policy, const struct secret *secrets,
		     bool starts, struct error *error)
{
	for (size_t i = 0; i < policy->credentials.count; i++) {
		if (!secrets[i].value[0])
			continue;
		secret_withdraw(&secrets[i], &policy->credentials.items[i], policy);
		add_credential(gateway, &policy->credentials.items[i], &secrets[i]);
	}
	if (gateway->variables.count == 0)
		return 0;
	gateway->is_open = true;
	gateway->control = gateway->network.channel = -1;
	for (size_t i = 0; i < TRUST_FILE_COUNT; i++)
		gateway->trust_files[i] = fd_from_bytes("", 0);
	add_trust_variables(gateway, policy);
	if (policy->network.mode == NETWORK_HOST)
		return refuse_host_network(policy, error);

	AUTO(string) char *program = process_companion("pinwrap-gateway", error);

	if (!program)
		return -1;
	return starts && error->faults.count == 0 ? spawn(gateway, program, policy, secrets, error)
						  : 0;
}

int gateway_open(struct gateway *gateway, struct policy *policy, bool starts, struct error *error)
{
	size_t count = policy->credentials.count;
	int result = 0;

	if (count == 0)
		return 0;

	struct secret *secrets = xcalloc(count, sizeof(*secrets));

	/* All first, since two may have one value. */
	for (size_t i = 0; i < count; i++)
		result |= secret_read(policy, &policy->credentials.items[i], &secrets[i], error);
	result |= open_with(gateway, policy, secrets, starts, error);
	for (size_t i = 0; i < count; i++)
		secret_cleanup(&secrets[i]);
	free(secrets);
	return result;
}

static int add_trust_file(struct sources *sources, const char *target, int content,
			  struct error *error)
{
	if (!sources_is_own(sources, target)) {
		error_set(error, ERROR_POLICY_CONFLICT,
			  "a credential needs %s, which a mount covers", SETUP_TRUST_DIRECTORY);
		return error_hint(error, "mount what the command needs, and not all of /");
	}
	if (sources_add_text(sources, target, &(struct buffer){ 0 }, "roots, with the gateway's",
			     error) < 0)
		return -1;

	struct source *source = sources_find(sources, target);

	fd_cleanup(&source->fd);
	source->fd = fd_duplicate(content);
	return source->fd < 0 ? error_errno(error, ERROR_IO, "can't make the sandbox's %s", target)
			      : 0;
}

int gateway_pin(const struct gateway *gateway, const struct policy *policy, struct sources *sources,
		struct error *error)
{
	VEC_EACH (rule, &policy->credentials)
		if (rule->file.value &&
		    protect_hide(sources, rule->file.value, "a credential's file", rule->file.from,
				 error) < 0)
			return -1;
	for (size_t i = 0; gateway->is_open && i < TRUST_FILE_COUNT; i++)
		if (add_trust_file(sources, trust_paths[i], gateway->trust_files[i], error) < 0)
			return -1;
	VEC_EACH (variable, &gateway->variables)
		strings_add(&sources->variables, *variable);
	return 0;
}

int gateway_await(const struct gateway *gateway, struct error *error)
{
	struct wire_message answer;

	if (!gateway->pid)
		return 0;
	if (signals_wait_readable(gateway->control, clock_now() + start_patience) < 0 ||
	    wire_receive(gateway->control, &answer, NULL) < 0) {
		error_errno(error, ERROR_SANDBOX_UNAVAILABLE, "pinwrap-gateway did not start");
		return error_hint(error,
				  "it needs the libraries of OpenSSL 3, http-parser and libevent");
	}
	return wire_check_answer(&answer, error);
}

const struct network_gateway *gateway_for_network(const struct gateway *gateway)
{
	return gateway->pid ? &gateway->network : NULL;
}

void gateway_cleanup(struct gateway *gateway)
{
	if (!gateway->is_open)
		return;
	if (gateway->pid) {
		kill(gateway->pid, SIGKILL);
		process_wait(gateway->pid);
	}
	fd_cleanup(&gateway->control);
	fd_cleanup(&gateway->network.channel);
	for (size_t i = 0; i < TRUST_FILE_COUNT; i++)
		fd_cleanup(&gateway->trust_files[i]);
	free(gateway->network.hosts.items);
	strings_cleanup(&gateway->variables);
}
