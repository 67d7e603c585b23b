/* The flags that run, check and explain share: the last layer of a policy. */
#pragma once

#include "launcher/cli/command.h"
#include "policy/policy.h"

extern const struct flag policy_flags[];

/*
 * Loads the policy that the flags describe, and ignores flags from other tables. After a failure
 * *policy is what the sound lines say, or NULL if nothing could be loaded.
 */
int policy_from_arguments(const struct arguments *arguments, struct policy **policy,
			  struct error *error);
