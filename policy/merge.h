/*
 * Resolves list entries that name the same target, replaced path, variable, system call or port.
 * The later layer wins; within a layer they must agree.
 */
#pragma once

#include "policy/policy.h"

void merge_lists(struct policy *policy, struct error *error);
