/* Builds seccomp programs. It runs in the build, for the default policy, and at launch. */
#pragma once

#include "launcher/seccomp/bpf.h"
#include "policy/policy.h"

enum filter_refusal {
	FILTER_FAIL,   /* the call fails with EPERM or EAFNOSUPPORT */
	FILTER_NOTIFY, /* the call waits for an answer from the filter's listener */
};

struct filter_request {
	const struct seccomp_policy *policy; /* every name in it is known */
	uint32_t architecture;               /* SCMP_ARCH_X86_64 or SCMP_ARCH_AARCH64 */
	enum filter_refusal refusal;
};

/*
 * Each of these appends to a program, which then allows only what all of its parts allow.
 * The first gives the allowlist with all keys but `deny`; the second refuses what `deny` names, and
 * suspends what the policy has pinwrap look at.
 */
int filter_add_allowlist(struct filter *filter, const struct filter_request *request,
			 struct error *error);
int filter_add_denials(struct filter *filter, const struct filter_request *request,
		       struct error *error);

/* Whether the second has anything to add. */
static inline bool filter_has_denials(const struct seccomp_policy *policy)
{
	return policy->deny.count > 0 || policy->fixes_affinity || policy->suspends_bind ||
	       policy->suspends_rename;
}
