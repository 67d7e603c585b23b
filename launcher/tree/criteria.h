/* What a scan takes from a tree, and what it refuses. Paths are clean and relative to the top. */
#pragma once

#include <stdint.h>

#include "launcher/tree/listing.h"
#include "policy/pattern.h"

enum {
	CRITERIA_MAX_PATH = 4096
};

struct criteria {
	struct strings only; /* empty: everything */
	VEC(struct pattern) exclude;
	bool any_link; /* else only those under `links_under` that stay in the tree */
	struct strings links_under;
	bool any_type; /* special files are listed, not refused */
	uint64_t max_entries;
	uint64_t max_file_size;
	uint64_t max_size;
};

/* Everything, no link, and the default limits. */
struct criteria criteria_default(void);
/* Everything, any link, and no limit: for a tree that is only compared with a known digest. */
struct criteria criteria_unlimited(void);
void criteria_cleanup(struct criteria *criteria);

/* Cleans `path` and adds it to a list of the criteria; refuses one that leaves the tree. */
int criteria_add_path(struct strings *list, const char *path, enum error_code code,
		      struct error *error);
int criteria_add_exclusion(struct criteria *criteria, const char *pattern, struct error *error);

bool criteria_excludes(const struct criteria *criteria, const char *path, bool is_directory);
/* Refuses the listing's last entry, at `path`, for its type or for a limit. */
int criteria_check(const struct criteria *criteria, const struct listing *listing, const char *path,
		   const struct place *top, struct error *error);
