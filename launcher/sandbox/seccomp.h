/*
 * The policy's [seccomp] section as programs for the kernel, each in an anonymous file that holds
 * an array of struct sock_filter. The caller closes the descriptors.
 */
#pragma once

#include "policy/policy.h"

/* Adds a fault for each name in `allow` and `deny` that can't be honoured. */
int seccomp_filter_check(const struct seccomp_policy *policy, struct error *error);

/* Checks the policy, and returns the allowlist for bwrap's --seccomp. It leaves `deny` out. */
int seccomp_filter_open(const struct seccomp_policy *policy, struct error *error);

/*
 * Returns the program that enforces `deny`, for a checked policy that has such rules. It is loaded
 * last thing before the command's execve, so that the init keeps the calls that it needs.
 */
int seccomp_filter_open_denials(const struct seccomp_policy *policy, struct error *error);
