/* Mount sources pinned by content. `fd` holds a file or a directory; O_PATH will do. */
#pragma once

#include <stdbool.h>

#include "launcher/tree/observer.h"
#include "launcher/tree/scratch.h"

/*
 * The digest as text, or NULL; the caller frees it. Links are recorded. No limit on size applies,
 * unless `as_for_copy` asks for the default ones. `observer` may be NULL.
 */
char *source_digest(int fd, const char *shown, bool as_for_copy, struct observer *observer,
		    struct error *error);

/*
 * The same without limits, but reads only the files that have changed since the digest cache saw
 * them. With `may_store` the cache is brought up to date. `path` is the source's, and canonical.
 */
char *source_digest_cached(int fd, const char *path, bool may_store, struct observer *observer,
			   struct error *error);

/* Not made when zeroed. */
struct source_copy {
	int fd;       /* O_PATH */
	char *digest; /* of exactly the bytes copied */
	struct scratch scratch;
};

enum source_copy_flag {
	SOURCE_COPY_WRITABLE = 1 << 0,
	SOURCE_COPY_UNLIMITED = 1 << 1, /* else the default limits apply */
};

/* Makes a private copy, links as they are. Nothing is synced. */
int source_copy_make(struct source_copy *copy, int fd, const char *shown, unsigned flags,
		     struct observer *observer, struct error *error);
/* Removes the copy; also after a failure to make it. A forked child must not call this. */
void source_copy_cleanup(struct source_copy *copy);
