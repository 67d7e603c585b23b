/* Mounts in a sandbox that exists already, from a child that enters its namespaces. */
#pragma once

#include <stdbool.h>

#include "base/error.h"

enum cover_kind {
	COVER_HIDE,
	COVER_READ_ONLY,
	COVER_TMPFS,
	COVER_ANCHOR, /* a directory, mounted on itself so that it can't be renamed */
	COVER_LINK,   /* a symlink, likewise */
	COVER_SEAL, /* a device's mount made read-only: it still works, but its mode can't change */
};

struct cover {
	enum cover_kind kind;
	const char *target;
	int top;          /* a directory in the sandbox, borrowed */
	const char *path; /* from there to the target */
};

struct covers {
	VEC(struct cover) list;
};

/* Applies them in order. A target that has vanished again is no fault. */
int covers_apply(const struct covers *covers, int mount_namespace, enum error_code code,
		 struct error *error);
void covers_cleanup(struct covers *covers);
