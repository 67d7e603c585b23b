/* What can be done with a frozen file or tree: compare it with its manifest, and thaw it. */
#pragma once

#include <stdio.h>

#include "launcher/tree/scan-spec.h"

struct frozen {
	struct place place;
	bool is_tree;
	FILE *manifest; /* NULL if there is none */
	char *manifest_shown;
	char *digest; /* that it should have */
};

/* Whether this is a directory of a frozen tree, at any depth. Only its mode tells. */
bool frozen_has_mode(const struct stat *status);

/*
 * Finds out what `place` should hold, from its manifest and from `digest`, which may be NULL.
 * Refuses if there is neither, or if they disagree. The place must outlive the result.
 */
int frozen_open(struct frozen *frozen, const struct place *place, const char *digest,
		struct error *error);
void frozen_cleanup(struct frozen *frozen);

enum difference_kind {
	DIFFERENCE_ADDED,
	DIFFERENCE_REMOVED,
	DIFFERENCE_CHANGED,
	DIFFERENCE_WRITABLE, /* as it was frozen, but no longer read-only */
	DIFFERENCE_KINDS,
};

struct difference {
	enum difference_kind kind;
	const char *aspect; /* what changed, or NULL */
	char *path;
};

/* Empty when zeroed. */
struct comparison {
	char *digest;   /* as it is; NULL if it holds a special file, which has none */
	bool is_intact; /* it has the right digest, read-only or not */
	VEC(struct difference) differences;
};

/* Differences are no fault. A tree without a manifest has none to name. */
int frozen_verify(const struct frozen *frozen, struct observer *observer,
		  struct comparison *comparison, struct error *error);
void comparison_cleanup(struct comparison *comparison);

/* Lets the owner write to every file and directory there. Refuses an ordinary tree. */
int frozen_thaw(const struct place *top, struct observer *observer, struct error *error);
