/* The seccomp programs of a traced run. The caller closes the descriptors. */
#pragma once

#include "launcher/seccomp/filter.h"
#include "launcher/trace/calls.h"

/* One program that says what the filters of an untraced run say together. */
int program_build_untraced(const struct seccomp_policy *policy, struct filter *filter,
			   struct error *error);
/* Runs such a program. Returns 0 if it allows the call, else the errno. */
int program_errno(const struct filter *filter, const struct seccomp_data *call);

/*
 * A filter that fails a call outranks one that notifies, so the init's, which the command inherits,
 * must notify too. It has no listener: the kernel fails what it refuses with ENOSYS.
 */
int program_open_for_init(const struct seccomp_policy *policy, struct error *error);
/* Notifies of what the policy refuses, and of `calls`. */
int program_open_for_command(const struct seccomp_policy *policy, const struct calls *calls,
			     struct error *error);
