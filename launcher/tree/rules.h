/* What a scan takes from a tree, and what it refuses. Paths are clean and relative to the top. */
#pragma once

#include <stdint.h>

#include "launcher/tree/listing.h"
#include "policy/pattern.h"

enum {
	RULES_LONGEST_PATH = 4096
};

struct rules {
	struct strings only; /* empty: everything */
	bool only_may_be_missing;
	VEC(struct pattern) exclude;
	bool any_link; /* else only those under `links_under` that stay in the tree */
	struct strings links_under;
	bool any_type; /* special files are listed, not refused */
	uint64_t max_entries;
	uint64_t max_file_size;
	uint64_t max_size;
};

/* Everything, no link, and the default limits. */
struct rules rules_default(void);
/* Everything, any link, and no limit: for a tree that is only compared with a known digest. */
struct rules rules_unlimited(void);
void rules_cleanup(struct rules *rules);

/* Cleans `path` and adds it to a list of the rules; refuses one that leaves the tree. */
int rules_add_path(struct strings *list, const char *path, enum error_code code,
		   struct error *error);
int rules_add_exclusion(struct rules *rules, const char *pattern, struct error *error);

enum selection {
	RULES_SKIP,
	RULES_PASS_THROUGH, /* on the way to an `only` path */
	RULES_TAKE,
};

enum selection rules_select(const struct rules *rules, const char *path, bool is_directory);
/* Refuses the listing's last entry, at `path`, for its type or for a limit. */
int rules_check(const struct rules *rules, const struct listing *listing, const char *path,
		const struct place *top, struct error *error);
