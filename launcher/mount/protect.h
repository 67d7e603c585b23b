/* Pins single paths of the host as protected. `reason` says why, for explain. */
#pragma once

#include "launcher/mount/resolve.h"
#include "launcher/mount/sources.h"

/* These return 1, or 0 if nothing is at the absolute `path`. */

/* Hides what the path leads to, and makes each symlink on the way impossible to replace. */
int protect_hide(struct sources *sources, const char *path, const char *reason,
		 struct provenance from, struct error *error);
/* Hides `real`, which has no link and may be missing, in favour of the copy `stand_in`. */
int protect_replaced(struct sources *sources, const struct source *stand_in, struct resolved *real,
		     const char *reason, struct error *error);
/* Makes the path read-only; a symlink in it is refused. */
int protect_exactly(struct sources *sources, const char *path, const char *reason,
		    struct provenance from, struct error *error);
/* Makes what the path leads to read-only, and does the same for the symlinks. */
int protect_through_links(struct sources *sources, const char *path, const char *reason,
			  struct provenance from, struct error *error);
/* Only the symlinks. */
int protect_links_only(struct sources *sources, const char *path, const char *reason,
		       struct provenance from, struct error *error);

/* Whether a mount has the host's `path`, or something below it. */
bool protect_is_exposed(const struct sources *sources, const char *path);
/*
 * For a hint: the rule that gives `key` a pattern for just the host's `path`, in the form of the
 * one at `like`. The caller frees it.
 */
char *protect_spell(const struct sources *sources, const char *key, const char *path,
		    struct origin like);

/* Has the guard look out for a path that does not exist now, if the sandbox could make it. */
void protect_watch(struct sources *sources, const char *path, bool block);
/* The same for the path of a `read-only` rule, which is only reported. */
void protect_watch_rule(struct sources *sources, const char *path, struct provenance from);

/* Calls protect_through_links() for each path. Returns 0 or -1, as does the next. */
int protect_files(struct sources *sources, const struct strings *paths, const char *reason,
		  struct error *error);
/* Hides pinwrap's state, and makes the user's profiles read-only. */
int protect_own_directories(struct sources *sources, bool may_create, struct error *error);
