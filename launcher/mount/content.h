/*
 * Sources that are pinned by their content as well, with `digest =` and `freeze = yes`; and the
 * writable copies that go under overlays on frozen trees.
 */
#pragma once

#include "launcher/mount/plan.h"
#include "launcher/tree/source.h"

/* The private copies, which last until the cleanup. Empty when zeroed. */
struct content {
	VEC(struct source_copy) copies;
};

/* Compares every digest, and writes nothing. */
int content_check(struct sources *sources, struct error *error);
/* The same, and each source that is not live comes to hold its copy. */
int content_freeze(struct content *content, struct sources *sources, struct observer *observer,
		   struct error *error);
void content_cleanup(struct content *content);

/* A new descriptor of what a step mounts from the host: under a frozen source, from its copy. */
int content_open(const struct mount_op *op);
