/* Files and flags to the effective policy. Opens policy files, and no mount source. */
#pragma once

#include "policy/statement.h"

/*
 * `flags` is the last layer, and names the files through [policy] include. It is emptied; the
 * names in its origins must outlive the policy. Loading goes on after a fault, so after a failure
 * *policy is what the sound lines say. It is NULL only if there is no current directory.
 */
int policy_load(struct statements *flags, struct policy **policy, struct error *error);
