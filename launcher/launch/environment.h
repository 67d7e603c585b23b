/* The command's environment: empty but for what the policy keeps or sets. */
#pragma once

#include "launcher/mount/plan.h"

/* Adds NAME=VALUE entries, sorted. */
void environment_build(const struct policy *policy, const struct plan *plan,
		       struct strings *environment);
