/* Opens a path on the host, and tells which symlinks lie on the way. */
#pragma once

#include <sys/stat.h>

#include "base/buffer.h"
#include "base/error.h"

/* The kernel follows no more in one path. */
enum {
	RESOLVE_MAX_LINKS = 40
};

struct resolved {
	int fd;     /* O_PATH; -1 after a failure */
	char *path; /* canonical; after a failure, as far as it could be made so */
	struct stat status;
	struct strings links; /* each at its canonical place, in the order met */
};

#define RESOLVED_NONE ((struct resolved){ .fd = -1 })

/* `path` is absolute. Returns -1 with errno if it leads nowhere; `resolved` is filled in anyway. */
int resolve_path(const char *path, struct resolved *resolved);
/* The same for a path below the canonical `root`, whose links lead where they would in a chroot. */
int resolve_in_root(const char *root, const char *path, struct resolved *resolved);
/* Adds the way out of such a failure, and returns -1. */
int resolve_hint(struct error *error);
void resolved_cleanup(struct resolved *resolved);
