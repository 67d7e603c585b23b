/* `apply --interactive`. */
#pragma once

#include "launcher/draft/changes.h"

/* Refuses unless there is a terminal to ask on. */
int interactive_check(struct error *error);
/* Shows each change, asks about it, and narrows the list to those that the user takes. */
int interactive_choose(const struct draft *draft, struct changes *changes, struct error *error);
