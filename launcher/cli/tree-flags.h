/* What digest, freeze, verify and thaw share of their command lines and their results. */
#pragma once

#include "launcher/cli/command.h"
#include "launcher/tree/criteria.h"

/* What to take from a tree, and the limits. */
extern const struct flag tree_flags[];

/* Adds those flags, --links-under and --keep-links to the criteria. */
int tree_flags_criteria(const struct arguments *arguments, struct criteria *criteria,
			struct error *error);
/* --digest in lower case, or NULL if it was not given. The caller frees it. */
int tree_flags_digest(const struct arguments *arguments, char **digest, struct error *error);
/* The digest alone, or with --json an object that has the listing's figures too. */
void tree_flags_print(const struct arguments *arguments, const struct listing *listing);
