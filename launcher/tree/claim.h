/*
 * Reserves temporary names in a directory for one process, until it exits. A claim is an flock on a
 * file (on NFS, a lock on a directory would not reach other machines). The next claim or sweep
 * removes what a killed owner left under those names.
 */
#pragma once

#include <stdbool.h>

#include "base/error.h"

/* Not held when zeroed. */
struct claim {
	int parent;
	int lock;
	char *lock_name;
	char *content_name;  /* free for a file or a tree */
	char *manifest_name; /* free for a second file */
};

/*
 * Claims the names that belong to `key`, any text. -1 with errno: EWOULDBLOCK while another
 * process has them, EEXIST if they are another user's.
 */
int claim_take(struct claim *claim, int parent, const char *key);
bool claim_has_name(const struct claim *claim, const char *name);
/* Removes what lies under the names, and gives them up. */
void claim_cleanup(struct claim *claim);
/* Removes what this user's dead processes left in `parent`, as far as it can. */
void claim_sweep(int parent);
