/* [output] collect: copies results out of the file system as the sandbox saw it. */
#pragma once

#include "launcher/report/outcome.h"
#include "launcher/report/output.h"

/* Each is -1 if nothing is to be collected from it. */
struct results {
	int root;
	int workspace;
};

#define RESULTS_EMPTY                       \
	{                                   \
		.root = -1, .workspace = -1 \
	}

/*
 * Before the command starts: opens the sandbox's root and its workspace. With the mount namespace
 * held, they outlive the sandbox, /tmp and a vanishing overlay too.
 */
int results_attach(struct results *results, const struct policy *policy, int root,
		   struct error *error);
/* After the last process is gone. */
int results_collect(const struct results *results, const struct policy *policy,
		    const struct output *output, struct outcome *outcome, struct error *error);
void results_cleanup(struct results *results);
