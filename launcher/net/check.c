#include "launcher/net/check.h"

#include "launcher/net/deny.h"
#include "launcher/net/rules.h"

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

bool network_needs_helper(const struct network_policy *policy)
{
	bool has_ports = policy->forward.count > 0 || policy->publish.count > 0;

	return policy->mode == NETWORK_ALLOWLIST || (policy->mode == NETWORK_NONE && has_ports);
}

char *network_status_text(const struct network_policy *policy, const char *sandbox_name)
{
	struct buffer text = { 0 };

	if (policy->mode == NETWORK_HOST)
		return NULL;
	buffer_printf(
		&text,
		network_needs_helper(policy)
			? "Refusals can't be listed here on this system. \"pinwrap ps\" lists them outside.\n"
			: "This sandbox has no network.\n");
	deny_print_usage(&text, sandbox_name);
	return text.data;
}
