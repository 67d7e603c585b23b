/* [output] collect: copies results out of the workspace as the sandbox saw it. */
#pragma once

#include "launcher/report/outcome.h"
#include "launcher/report/output.h"

/*
 * Before the command starts: opens the workspace below the sandbox's root, if anything is to be
 * collected. With the mount namespace held, that outlives the sandbox, a vanishing overlay too.
 */
int results_attach(const struct policy *policy, int root, int *workspace, struct error *error);
/* After the last process is gone. Does nothing if `workspace` is -1. */
int results_collect(const struct policy *policy, const struct output *output, int workspace,
		    struct outcome *outcome, struct error *error);
