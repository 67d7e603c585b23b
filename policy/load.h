/* Files and flags to the effective policy. Opens policy files, and no mount source. */
#pragma once

#include "policy/project.h"
#include "policy/statement.h"

/*
 * `flags` is the last layer, and names the files through [policy] include. It is emptied; the
 * names in its origins must outlive the policy. Loading goes on after a fault, so after a failure
 * *policy is what the sound lines say. It is NULL only if there is no current directory.
 */
int policy_load(struct statements *flags, struct policy **policy, struct error *error);
/*
 * The same with `project`, which may be NULL, as the first layer after the base. It is left out if
 * `flags` come to another base than "default", or to another workspace than its directory.
 */
int policy_load_project(struct statements *flags, struct project *project, struct policy **policy,
			struct error *error);
