/* `stack`, `open-files` and `cpus` are promises as well as bounds: a program may need it all. */
#pragma once

#include "policy/policy.h"

/* Refuses one that is more than pinwrap can hand on. */
int grants_check(const struct limits_policy *limits, struct error *error);
