/* Finds and reads the files of a policy, and puts them in the order in which they apply. */
#pragma once

#include "policy/project.h"
#include "policy/statement.h"

enum {
	LAYERS_MAX_DEPTH = 16,
	LAYERS_MAX_FILES = 1000,
};

struct layers {
	struct layer *items;
	size_t count;
	size_t capacity;
};

/*
 * The base, then `project` if there is one and it applies, then each file after those that it
 * includes, then `flags`, which it takes over. What can't be read adds a fault and is left out.
 * Fills the policy's `files` and `origins`.
 */
void layers_gather(struct statements *flags, struct project *project, struct policy *policy,
		   struct layers *layers, struct error *error);
void layers_cleanup(struct layers *layers);
