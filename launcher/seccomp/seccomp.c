#include "launcher/seccomp/seccomp.h"

#include <seccomp.h>
#include <string.h>

#include "base/fd.h"
#include "base/text.h"
#include "launcher/seccomp/syscalls.h"

static const struct sock_filter default_filter[] = {
#include "launcher/seccomp/default-filter.inc"
};

static const struct sock_filter root_filter[] = {
#include "launcher/seccomp/root-filter.inc"
};

static const struct sock_filter rename_filter[] = {
#include "launcher/seccomp/rename-filter.inc"
};

static int check_name(const struct rule *rule, struct error *error)
{
	AUTO(strings) struct strings known = { 0 };
	struct suggestion suggestion = { .word = rule->text };

	if (syscalls_find(syscalls_families, rule->text) ||
	    syscalls_find(syscalls_recent, rule->text) ||
	    seccomp_syscall_resolve_name(rule->text) != __NR_SCMP_ERROR)
		return 0;

	for (enum syscall_group group = 0; group < SYSCALLS_GROUP_COUNT; group++)
		syscalls_list(group, &known);
	VEC_EACH (name, &known)
		text_suggest(&suggestion, *name);
	for (const struct numbered *family = syscalls_families; family->name; family++)
		text_suggest(&suggestion, family->name);

	error_set(error, ERROR_POLICY_VALUE, "unknown system call \"%s\"", rule->text);
	if (suggestion.best)
		error_hint(error, "did you mean \"%s\"?", suggestion.best);
	error_hint(error, "syscalls(2) lists the names");
	return error_at(error, rule->from.origin);
}

static int check_denial(const struct rule *rule, struct error *error)
{
	if (strcmp(rule->text, "execve") != 0)
		return check_name(rule, error);
	error_set(error, ERROR_POLICY_VALUE, "without execve the command itself can't start");
	error_hint(error, "\"deny = clone fork vfork\" keeps it from starting others");
	return error_at(error, rule->from.origin);
}

/* The call that hands the listener over would wait for that listener's answer, or fail. */
int seccomp_check_listener(const struct seccomp_policy *policy, const char *user,
			   struct error *error)
{
	VEC_EACH (rule, &policy->deny) {
		if (strcmp(rule->text, "sendmsg") != 0)
			continue;
		error_set(error, ERROR_POLICY_CONFLICT, "%s can't start without sendmsg", user);
		error_hint(error, "for this run, add: --set seccomp.allow=sendmsg");
		return error_at(error, rule->from.origin);
	}
	return 0;
}

int seccomp_filter_check(const struct seccomp_policy *policy, struct error *error)
{
	int result = policy->suspends_bind
			     ? seccomp_check_listener(policy, "root with an allowlist", error)
			     : 0;

	VEC_EACH (rule, &policy->allow)
		if (check_name(rule, error) < 0)
			result = -1;
	VEC_EACH (rule, &policy->deny)
		if (check_denial(rule, error) < 0)
			result = -1;
	return result;
}

/* The flags of clone are checked whatever the policy allows. */
int seccomp_check_refuses_userns(const struct seccomp_policy *policy, struct error *error)
{
	VEC_EACH (rule, &policy->allow) {
		if (strcasecmp(rule->text, "unshare") != 0 && strcasecmp(rule->text, "clone3") != 0)
			continue;
		error_set(
			error, ERROR_SANDBOX_UNAVAILABLE,
			"allowing %s would allow user namespaces, as bwrap can't disable them here",
			rule->text);
		error_hint(error,
			   "leave it out, or accept them with [seccomp] nested-sandboxes = yes");
		return error_at(error, rule->from.origin);
	}
	return 0;
}

static int store(const struct sock_filter *code, size_t count, struct error *error)
{
	int fd = fd_from_bytes(code, count * sizeof(*code));

	return fd >= 0 ? fd : error_errno(error, ERROR_IO, "can't store the system call filter");
}

int seccomp_filter_store(const struct filter *filter, struct error *error)
{
	return store(filter->code.items, filter->code.count, error);
}

struct filter_request seccomp_filter_request(const struct seccomp_policy *policy,
					     enum filter_refusal refusal)
{
	return (struct filter_request){
		.policy = policy,
		.architecture = seccomp_arch_native(),
		.refusal = refusal,
	};
}

int seccomp_filter_open(const struct seccomp_policy *policy, struct error *error)
{
	AUTO(filter) struct filter filter = { 0 };

	if (seccomp_filter_check(policy, error) < 0)
		return -1;

	bool is_usual = policy->allow.count == 0 && !policy->nested_sandboxes.value &&
			!policy->multiarch.value;

	if (is_usual && !policy->fakes_root)
		return store(default_filter, ARRAY_SIZE(default_filter), error);
	if (is_usual && policy->deny.count == 0)
		return store(root_filter, ARRAY_SIZE(root_filter), error);

	struct filter_request request = seccomp_filter_request(policy, FILTER_FAIL);

	if (filter_add_allowlist(&filter, &request, error) < 0)
		return -1;
	return seccomp_filter_store(&filter, error);
}

int seccomp_filter_open_denials(const struct seccomp_policy *policy, struct error *error)
{
	struct seccomp_policy rest = *policy;

	rest.suspends_rename = false;
	if (policy->suspends_rename && !filter_has_denials(&rest) && !policy->multiarch.value)
		return store(rename_filter, ARRAY_SIZE(rename_filter), error);

	AUTO(filter) struct filter filter = { 0 };
	struct filter_request request = seccomp_filter_request(policy, FILTER_FAIL);

	if (filter_add_denials(&filter, &request, error) < 0)
		return -1;
	return seccomp_filter_store(&filter, error);
}
