/*
 * Git in a draft takes the host's later commits for uncommitted edits, so "git stash" or "git
 * reset" there puts the old versions back. This finds the changes that do no more than that.
 */
#pragma once

#include "launcher/draft/changes.h"

/* Gives each that has no other conflict CONFLICT_UNDOES. */
void undoing_mark(const struct draft *draft, struct changes *changes);
