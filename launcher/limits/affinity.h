/* Holds a sandbox to [limits] cpus. The filter keeps its commands from changing that. */
#pragma once

#include <sys/types.h>

#include "policy/policy.h"

/* Refuses processors that pinwrap does not have itself. */
int affinity_check(const struct limits_policy *limits, struct error *error);
/* Binds the init, before it has started anything. */
int affinity_apply(const struct limits_policy *limits, pid_t init, struct error *error);
