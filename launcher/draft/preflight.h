/* The checks that come before any write of an apply. */
#pragma once

#include "launcher/draft/changes.h"

/* All of it is borrowed. */
struct preflight_options {
	const char *digest; /* or NULL */
	/* Empty: anywhere. Each is relative to the workspace, or an absolute path in it. */
	const struct strings *within;
	bool existing_only;
	bool allow_links;
	bool allow_new;
	bool allow_undo;
};

/* Adds a fault for each change that the options forbid or that is in conflict, up to 20. */
int preflight_check(const struct draft *draft, const struct changes *changes,
		    const struct preflight_options *options, struct error *error);
/* Adds each of the `given` paths, from the top of the workspace. */
int preflight_resolve_within(const struct draft *draft, const struct strings *given,
			     struct strings *within, struct error *error);
bool preflight_is_within(const char *path, const struct strings *within);
/* Refuses what the user has `given`, unless it is `digest`. With NULL, any digest will do. */
int preflight_check_digest(const struct draft *draft, const char *digest, const char *given,
			   struct error *error);
