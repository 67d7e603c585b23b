/*
 * The policy's [seccomp] section as programs for the kernel, each in an anonymous file that holds
 * an array of struct sock_filter. The caller closes the descriptors.
 */
#pragma once

#include "launcher/seccomp/filter.h"

/* Adds a fault for each name in `allow` and `deny` that can't be honoured. */
int seccomp_filter_check(const struct seccomp_policy *policy, struct error *error);

/* Refuses a policy under which the command's filter can have no listener, which `user` needs. */
int seccomp_check_listener(const struct seccomp_policy *policy, const char *user,
			   struct error *error);

/* Refuses a policy whose filter would let a command make a user namespace. */
int seccomp_check_refuses_userns(const struct seccomp_policy *policy, struct error *error);

/* Checks the policy, and returns the allowlist for bwrap's --seccomp. It leaves `deny` out. */
int seccomp_filter_open(const struct seccomp_policy *policy, struct error *error);

/*
 * Returns the program that enforces `deny` and suspends calls, for a checked policy. It is loaded
 * last thing before the command's execve, so that the init keeps the calls that it needs.
 */
int seccomp_filter_open_denials(const struct seccomp_policy *policy, struct error *error);

/* The two ends of making any other program: a request for this machine, and the file. */
struct filter_request seccomp_filter_request(const struct seccomp_policy *policy,
					     enum filter_refusal refusal);
int seccomp_filter_store(const struct filter *filter, struct error *error);
