/* What the commands on drafts share. */
#pragma once

#include "launcher/draft/changes.h"
#include "launcher/draft/draft.h"
#include "launcher/json.h"

/* Mends each apply that was cut short, and says so. */
void drafts_recover(void);
void drafts_print_notices(const struct strings *notices);
void drafts_print_left_out(const struct changes *changes);
/* "draft NAME PREDICATE", and how to get at its commits. */
void drafts_print_commits(const struct draft *draft, const char *predicate);
/* A line for each of the first few `items`, which starts with `label`. */
void drafts_print_some(const char *label, const struct strings *items);
/* Says how many of the changes git ignores, if any. */
void drafts_print_ignored(const struct changes *changes, const char *advice);
/* Unlocks the draft, and shows the file `text`: paged on a terminal, else as it is. */
int drafts_show(const struct draft *draft, int text, struct error *error);
/* An object with the draft's name, workspace, digest, changes and what is left out. */
json_t *drafts_json(const struct draft *draft, const struct changes *changes);
