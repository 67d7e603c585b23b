/*
 * Finds the git directories that belong to a work tree. The files that say where they are may be
 * forged, so each answer is checked against the other side. Paths are the host's, and canonical.
 */
#pragma once

#include "launcher/mount/sources.h"

enum {
	GIT_MAX_DIRECTORIES = 10000
};

enum git_role {
	GIT_REPOSITORY, /* has a config and hooks of its own: the common directory, a submodule */
	GIT_RECORD,     /* a linked worktree's, under worktrees/ */
};

struct git_directory {
	enum git_role role;
	char *path;
	char *common;    /* the repository that it belongs to; itself, for one */
	char *work_tree; /* or NULL */
};

struct git_layout {
	char *own;    /* the work tree's git directory, or NULL if it has none to trust */
	char *common; /* not NULL with `own` */
	char *doubt;  /* why .git was not followed, or NULL */
	VEC(struct git_directory) directories; /* `common`, its worktrees and submodules */
};

/* Sets all but `directories`, for the workspace. */
void git_layout_find(struct git_layout *layout, const struct sources *sources);
/* Sets `directories`. */
int git_layout_list(struct git_layout *layout, const char *work_tree, struct error *error);
void git_layout_cleanup(struct git_layout *layout);

/* The top of a repository above `directory`, short of the home; or NULL. The caller frees it. */
char *git_layout_enclosing(const char *directory, const char *home);
