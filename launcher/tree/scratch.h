/* Owner-only directories in the state directory that last as long as the process that made them. */
#pragma once

#include "launcher/tree/claim.h"

/* Not made when zeroed. */
struct scratch {
	int fd; /* the directory, open for reading */
	char *path;
	struct claim claim;
};

int scratch_create(struct scratch *scratch, struct error *error);
/* Removes the directory and all in it. A forked child must not call this. */
void scratch_cleanup(struct scratch *scratch);
/* Removes those of killed processes. Makes nothing, and is a few system calls if there are none. */
void scratch_sweep(void);
