/*
 * Makes mounts that are attached nowhere yet, with the new mount API. Each is complete, flags and
 * all, before anyone can see it. A failure is -1, with errno: ESTALE if a source is no longer the
 * one that was pinned.
 */
#pragma once

#include "launcher/mount/attachment.h"

/*
 * The kernel clones only mounts of the caller's own namespace. So the work is done in a copy of the
 * host's, which belongs to the sandbox's user namespace.
 */
struct staging {
	int place;      /* the mount point of `scratch` */
	int scratch;    /* a private tmpfs for placeholders, copied files, upper layers and staged
			   directories */
	unsigned names; /* given out there */
};

/* Moves the caller, who has joined the sandbox's user namespace, into such a copy. */
int detached_enter_staging(struct staging *staging);
/* This must wait for the ID maps of the user namespace. */
int detached_make_scratch(struct staging *staging);
/* Whether detached_make() can do without the scratch. */
bool detached_is_clone(const struct attachment *attachment);
/* Whether the attachment needs what detached_make() gives. */
bool detached_is_needed(const struct attachment *attachment);
/* Returns the mount; for OP_FILE, the content. */
int detached_make(struct staging *staging, const struct attachments *attachments,
		  const struct attachment *attachment);

/* Clones the tree at `fd`, and gives it the flags of `kind`. */
int detached_clone(int fd, enum op_kind kind);
/* Gives those flags to a mount, and but for OP_SEAL to all below it, and makes them private. */
int detached_restrict(int mount, enum op_kind kind);
int detached_attach(int mount, int target);
/* Makes `mount` the root of all processes in the namespace. Of the old one, only /proc stays. */
int detached_make_root(int mount);
/* Makes the file `name` from all of `content`, with that mode, and that time if it has one. */
int detached_write_file(int directory, const char *name, int content, const struct stat *status);
