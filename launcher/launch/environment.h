/* The command's environment: empty but for what the policy keeps or sets. */
#pragma once

#include "launcher/mount/plan.h"

/* $TERMINFO names this directory inside, if a source lies in it. */
#define ENVIRONMENT_TERMINFO "/.pinwrap/terminfo"

/* Adds NAME=VALUE entries, sorted. */
void environment_build(const struct policy *policy, const struct plan *plan,
		       struct strings *environment);
/* What the policy sets the variable to, or keeps it at; else NULL. */
const char *environment_value(const struct policy *policy, const char *name);

/* The command's PATH, which the caller frees. */
char *environment_path(const struct policy *policy, const struct plan *plan);
/* Puts the lookup monitor before the host's directories in the PATH of a built environment. */
void environment_monitor_path(const struct policy *policy, const struct plan *plan,
			      struct strings *environment);
