/* The changes as text. */
#pragma once

#include "launcher/draft/changes.h"

enum patch_form {
	PATCH_FULL,     /* for git apply */
	PATCH_READABLE, /* the same without the data of binary files */
	PATCH_TEXT,     /* with binary files as if they were text */
	PATCH_STAT,
	PATCH_NAME_STATUS,
};

/*
 * Returns a nameless file. What git's format can't express comes first, in lines that start with
 * "# " and that git apply passes over.
 */
int patch_make(const struct draft *draft, const struct changes *changes, enum patch_form form,
	       struct error *error);
