/* [mount NAME] sections. Any layer may add keys to one, so they are checked after the last. */
#pragma once

#include "policy/value.h"

struct named_mount {
	struct mount_rule rule;
	char *unset; /* an unset variable in its source; no fault if it is made "optional" */
	bool faulty; /* its source or its target was refused */
};

struct named_mounts {
	struct named_mount *items;
	size_t count;
	size_t capacity;
};

int named_apply(struct named_mounts *mounts, const struct value_context *context);
/* Moves each mount that is whole into the policy, adds a fault for the others, and frees all. */
void named_finish(struct named_mounts *mounts, struct policy *policy, struct error *error);
/* The last layer that set the mount's location or mode. */
unsigned named_last_layer(const struct mount_rule *rule);
