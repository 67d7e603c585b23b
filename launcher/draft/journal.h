/* What an apply is about to do, stored so that a later process can undo or finish it. */
#pragma once

#include "launcher/draft/node.h"
#include "launcher/draft/store.h"

enum journal_phase {
	JOURNAL_STAGING,  /* new versions are being written under temporary names */
	JOURNAL_SWAPPING, /* any of the swaps may have happened */
	JOURNAL_APPLIED,  /* all have, and the temporary names hold old versions */
};

/* Adds, replaces or removes a whole file or tree, by renaming with a temporary name beside it. */
struct swap {
	char *path;
	bool has_old;
	bool has_new;
	/* Of the new version, once it is staged. */
	unsigned long long inode;
	struct hash_hex stamp;
};

/* A directory that ends with another mode, or that must be opened up for a while. */
struct mode_step {
	char *path;
	bool is_new;
	mode_t before;
	mode_t after;
};

/* Empty when zeroed. */
struct journal {
	enum journal_phase phase;
	unsigned long long token; /* makes the temporary names unique */
	bool keeps_draft;
	bool lists_applied;     /* else all of the draft is applied, as always in format 1 */
	struct strings applied; /* the paths, by path_compare() */
	char *workspace_path;
	VEC(struct swap) swaps;
	VEC(struct mode_step) modes; /* a directory before those below it */
};

/* A swap's temporary name, in the directory of its path. The caller frees it. */
char *journal_temporary_name(const struct journal *journal, const struct swap *swap);
void journal_format(const struct journal *journal, struct buffer *content);
bool journal_parse(const struct buffer *content, struct journal *journal);
void journal_cleanup(struct journal *journal);

/* Adds the drafts that have a journal. All journals are in one directory, so this is cheap. */
void journal_names(struct strings *names);
int journal_save(const struct draft *draft, const struct journal *journal, struct error *error);
/* Returns 1, or 0 if the draft has none. */
int journal_load(const struct draft *draft, struct journal *journal, struct error *error);
int journal_remove(const struct draft *draft, struct error *error);
/*
 * Returns a descriptor that holds a lock. An apply holds it while its journal outlives its draft,
 * and whoever finds such a journal takes it `alone`, which fails without a wait. Or -1.
 */
int journal_lock_orphans(bool alone);
/* Refuses a draft that has a journal. */
int journal_check_none(const struct draft *draft, struct error *error);
