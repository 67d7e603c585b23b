/*
 * Lets git compare the two sides of the changes, in a bare repository made for the purpose, with
 * no environment, configuration or attribute of the user, the workspace or the draft.
 */
#pragma once

#include "launcher/draft/changes.h"

/* The absolute entries of $PATH that lie outside the workspace, as a $PATH. The caller frees it. */
char *git_safe_path(const char *workspace_path);
/*
 * Runs "git diff-tree" with `options`, which end in NULL, and appends its output to `out`. Many
 * changes are compared in batches, as if they were several commits.
 */
int git_compare(const struct draft *draft, const struct changes *changes,
		const char *const *options, int out, struct error *error);
/* Why git_compare() leaves the change out, or NULL. */
const char *git_withholds(const struct change *change);
/* A path as git spells it: in quotes if it has unusual bytes. The caller frees it. */
char *git_quote(const char *path);
