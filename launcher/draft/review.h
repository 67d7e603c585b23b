/* Opens a draft for `diff` and `apply`: its changes, each with its conflict if it has one. */
#pragma once

#include "launcher/draft/selection.h"

/* Locks a draft that exists. One that is only to be read may be in use. */
int review_open(const char *name, bool only_reads, struct draft **draft, struct error *error);
/* Gives the selected changes, against the workspace as it is now. */
int review_load(const struct draft *draft, const struct selection *selection, bool merges,
		struct changes *changes, struct error *error);
/* Gives all changes unread, and then lets sandboxes view the draft. */
int review_prepare_views(const struct draft *draft, struct changes *changes, struct error *error);
