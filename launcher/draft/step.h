/*
 * The single steps of an apply on the workspace, forwards and back. None follows a link. Those
 * without `error` fail with -1 and errno.
 */
#pragma once

#include "launcher/draft/journal.h"

int step_open_parent(int root, const char *path);
/* These take O_PATH descriptors. step_chmod() keeps a directory's setgid bit. */
int step_chmod(int directory, mode_t mode);
int step_sync(int directory, bool whole_file_system);
/* Whether so many paths are better synced by one call for the whole file system. */
bool step_syncs_at_once(size_t count);
/* Syncs each directory in which the journal moves something. */
int step_sync_all(int workspace, const struct journal *journal, struct error *error);

/* ESTALE if the directory has none of the modes that the step knows of. */
int step_set_mode(int workspace, const struct mode_step *step, mode_t mode);
/* Moves the new version to `path`, and the old version to the temporary name. */
int step_swap(int parent, const struct journal *journal, const struct swap *swap);
/*
 * Reverses that if it happened. Returns 1 if the path has to stay as someone has left it since,
 * with no old version to put back. ESTALE if there is one, but it would replace an edit.
 */
int step_unswap(int parent, const struct journal *journal, const struct swap *swap);

/* Whether errno says that someone else has changed the tree, rather than that I/O failed. */
bool step_errno_is_conflict(void);
/* Adds the fault for errno: "can't VERB PATH", or a conflict. */
int step_fault(const char *verb, const char *path, struct error *error);
