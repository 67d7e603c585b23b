/* Lets git compare the two sides of the changes, in a repository of pinwrap's own. */
#pragma once

#include "launcher/draft/changes.h"

/*
 * Runs "git diff-tree" with `options`, which end in NULL, and appends its output to `out`. Many
 * changes are compared in batches, as if they were several commits.
 */
int differ_run(const struct draft *draft, const struct changes *changes, const char *const *options,
	       int out, struct error *error);
/* Why differ_run() leaves the change out, or NULL. */
const char *differ_withholds(const struct change *change);
/* A path as git spells it: in quotes if it has unusual bytes. The caller frees it. */
char *differ_quote(const char *path);
