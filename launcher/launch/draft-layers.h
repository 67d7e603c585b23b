/* Lays a draft over the workspace, and over a repository that lies outside it. */
#pragma once

#include "launcher/draft/draft.h"
#include "launcher/git/git.h"

/* For a run: makes the missing layers. Unless it only views, records git's state and what it
 * protects. */
int draft_layers_update(const struct draft *draft, const struct sources *sources,
			const struct git *git, struct error *error);
/* Gives each source that has a use for the draft its layers. */
void draft_layers_pin(const struct draft *draft, struct sources *sources);
