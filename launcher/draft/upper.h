/*
 * Reads an overlay's upper directory. Entries that the command made unreadable are made readable
 * for that. Their real modes are saved in a file, and restored before the next run. In a shared
 * draft they are passed over, as is what vanishes during the scan.
 */
#pragma once

#include "launcher/draft/node.h"
#include "launcher/draft/store.h"

struct upper_entry {
	char *path;
	struct node node; /* without a hash; a whiteout is absent */
	bool is_opaque;   /* nothing of the workspace shows through at or below it */
};

/* Empty when zeroed. */
struct upper {
	VEC(struct upper_entry) entries; /* by path_compare(); a .git, but nothing below one */
	struct strings closed;           /* in a shared draft: what can't be read, and is missing */
	bool holds_commits;
	struct strings other_repositories; /* with commits: the git directories of submodules and
					      the like */
	char *too_long; /* a directory with paths beyond DRAFT_MAX_PATH, which are missing */
};

/* Refuses a place where the overlay would mount, and then fail to mark replaced directories. */
int upper_check_marks(const struct draft *draft, struct error *error);
int upper_scan(const struct draft *draft, struct upper *upper, struct error *error);
int upper_restore_modes(const struct draft *draft, struct error *error);
/* Whether that has anything to do. */
bool upper_is_opened_up(const struct draft *draft);
/* Whether nothing shows through the directory, which is open for reading. -1 with errno. */
int upper_is_opaque(int directory);
void upper_cleanup(struct upper *upper);

/* Whether any file system or any git would take `name` for ".git". */
bool upper_is_git(const char *name);
