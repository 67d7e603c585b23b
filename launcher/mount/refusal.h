/*
 * The faults of a mount that the rest of the plan rules out, each with its hint. They return -1, or
 * 0 for a `best_effort` source, which is left out without a fault.
 */
#pragma once

#include "launcher/mount/op.h"

/* `path`, which is the source's own or its target, lies in `hidden`. */
int refusal_hidden(const struct sources *sources, const struct source *source, const char *path,
		   const struct protection *hidden, struct error *error);
/* The image is to be written, and lies in a read-only path. Always -1. */
int refusal_read_only_image(const struct source *image, const struct protection *protection,
			    struct error *error);
/* The target does not exist, and can't be made in `above`. */
int refusal_missing(const struct source *source, const struct mount_op *above, struct error *error);
