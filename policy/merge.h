/*
 * Settles the entries of lists that speak of one thing: a target, a variable, a system call, a
 * port. The later layer wins; within a layer they must agree.
 */
#pragma once

#include "policy/policy.h"

void merge_lists(struct policy *policy, struct error *error);
