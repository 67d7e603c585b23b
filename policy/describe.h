/* The effective policy as lines of a policy. */
#pragma once

#include "policy/policy.h"

struct policy_line {
	char *section;        /* without the brackets */
	char *key;            /* with its flags */
	char *value;          /* quoted where that is needed */
	struct origin origin; /* no file for the first line, "base = none" */
};

struct policy_lines {
	struct policy_line *items;
	size_t count;
	size_t capacity;
};

/*
 * Adds all that some layer set, section by section. Written out as "key = value" under their
 * headings, the lines load to the same policy, in one layer. Origins belong to the policy.
 */
void policy_describe(const struct policy *policy, struct policy_lines *lines);
void policy_lines_cleanup(struct policy_lines *lines);
