/* What to say of a pattern that matches nothing, or less than it seems to. */
#pragma once

#include "launcher/mount/pattern-scan.h"

struct unmatched {
	const struct rule *rule;
	const char *key;
	const struct pattern *pattern;
	const char *top;  /* where the pattern starts */
	bool is_absolute; /* of [mounts] */
	bool is_read_only;
	const struct scan_match *miss; /* what the limit on depth kept it from, or NULL */
};

/* Refuses a rule that matches nothing, unless it may do so. */
int unmatched_settle(struct sources *sources, const struct unmatched *unmatched,
		     struct error *error);
/* Names the rule's `miss`. */
void unmatched_warn_of_depth(struct sources *sources, const struct unmatched *unmatched);
