/* [credential NAME] sections. Any layer may add keys to one, so they are checked after the last. */
#pragma once

#include "policy/value.h"

enum {
	CREDENTIAL_MAX = 100
};

bool credential_is_section(const struct section *section);
int credential_apply(const struct value_context *context);
/* Drops those that are not whole or not wanted, and allows the hosts of the others. */
void credential_finish(struct policy *policy, struct error *error);
