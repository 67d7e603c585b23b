/*
 * Gets at what git has made in a draft. Git on the host never opens the draft's git directory:
 * what reads it runs in a sandbox, and all that comes out of there is hostile input.
 */
#pragma once

#include "launcher/draft/repository.h"
#include "launcher/draft/store.h"

/* Runs git in a read-only view of the draft, under the default policy and with `hidden` hidden. */
int bundle_run_inside(const struct draft *draft, const struct strings *hidden,
		      struct tool_call call, struct error *error);
/*
 * Adds the objects of `bundle`, a file, to `repository`, and has git check each. Returns the ID of
 * its one head, which the caller frees; or NULL.
 */
char *bundle_unpack(int bundle, const struct repository *repository, struct error *error);
/* Whether `text` starts with an object's ID, and then has `end`. */
bool bundle_is_id(const char *text, char end);
