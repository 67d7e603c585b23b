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
};

/* Adds a fault for each change that the options forbid or that is in conflict, up to 20. */
int preflight_check(const struct draft *draft, const struct changes *changes,
		    const struct preflight_options *options, struct error *error);
