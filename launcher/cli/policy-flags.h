/* The flags that run, start, check and explain share: the last layer of a policy. */
#pragma once

#include "launcher/cli/command.h"
#include "policy/statement.h"

extern const struct flag policy_flags[];

/* Adds a statement for each sound one, and ignores flags from other tables. */
int policy_flags_read(const struct arguments *arguments, struct statements *statements,
		      struct error *error);
