/* The paths that a scan is to take, for a quick answer about each entry however many they are. */
#pragma once

#include "base/buffer.h"

struct chosen_path {
	const char *path; /* borrowed */
	bool was_found;
};

/* In the order of path_compare(), each path once. */
struct chosen {
	VEC(struct chosen_path) paths;
};

enum choice {
	CHOICE_SKIP,
	CHOICE_PASS_THROUGH, /* on the way to a chosen path */
	CHOICE_TAKE,
};

/* `paths` are clean and relative to the top. None at all chooses everything. */
struct chosen chosen_from(const struct strings *paths);
/* Notes that `path` is there. Knows nothing of what lies in a chosen directory. */
enum choice chosen_meet(struct chosen *chosen, const char *path);
void chosen_cleanup(struct chosen *chosen);
