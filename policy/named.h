/* [mount NAME] sections, which any layer may add to, and so are whole only after the last one. */
#pragma once

#include "policy/value.h"

struct named_mount {
	struct mount_rule rule;
	char *unset; /* the variable that its source lacks, which a later "optional" may forgive */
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
/* The last layer that had a say in where the mount is, or in its mode. */
unsigned named_last_layer(const struct mount_rule *rule);
