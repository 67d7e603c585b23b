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
/* Has $PWD follow the command from the `usual` directory to another. */
void environment_change_directory(struct strings *environment, const char *usual,
				  const char *other);
/* Each of `variables` is NAME=VALUE, or a NAME with wildcards to take from this process. */
void environment_amend(struct strings *environment, const struct strings *variables);
/* Adds the variables that describe a terminal, if the policy takes them from the user. */
void environment_list_terminal(const struct policy *policy, struct strings *names);
