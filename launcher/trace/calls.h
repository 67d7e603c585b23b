/* The allowed calls that a trace looks at, and the paths that they name. */
#pragma once

#include <linux/seccomp.h>

#include "policy/policy.h"

/* What a call wants of a path. Each asks more than those before it. */
enum use {
	USE_LOOK,
	USE_READ,
	USE_EXECUTE,
	USE_WRITE,
	USE_CREATE,         /* writes the file, and makes it if need be */
	USE_MAKE_DIRECTORY, /* from here on, the name is meant, never what a link leads to */
	USE_ENTRY,          /* adds, removes or replaces the name */
};

struct path_use {
	char *path; /* absolute, as the caller would write it */
	enum use use;
	bool follows; /* a final symlink */
};

struct path_uses {
	struct path_use *items;
	size_t count;
	size_t capacity;
};

struct call {
	uint32_t architecture;
	int number;
	const struct shape *shape;
};

/* Its owner frees `items`. */
struct calls {
	struct call *items;
	size_t count;
	size_t capacity;
};

/* For each architecture that the policy lets run. */
void calls_list(const struct seccomp_policy *policy, struct calls *calls);
bool calls_asks_for_listener(const struct calls *calls, const struct seccomp_data *data);
/* Adds the paths that the waiting call names. -1 with errno if one could not be read. */
int calls_read(const struct calls *calls, const struct seccomp_notif *request,
	       struct path_uses *path_uses);
void path_uses_cleanup(struct path_uses *path_uses);
