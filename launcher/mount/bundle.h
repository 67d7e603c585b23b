/* What pinwrap takes from an OCI bundle's config.json. The file is hostile. */
#pragma once

#include "base/buffer.h"
#include "base/error.h"

/* No bundle when zeroed. */
struct bundle {
	char *root;                 /* clean, relative to the bundle and inside it */
	struct strings environment; /* NAME=VALUE */
	char *directory;            /* absolute and clean, or NULL */
};

/* Leaves `bundle` zeroed if the directory, whose path is `path`, is none. */
int bundle_read(int directory, const char *path, struct bundle *bundle, struct error *error);
/* The variable's value, or NULL. */
const char *bundle_variable(const struct bundle *bundle, const char *name);
void bundle_cleanup(struct bundle *bundle);
