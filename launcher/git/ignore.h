/*
 * Which paths git ignores, by the files on the host alone. The paths need not exist there. Git's
 * own check-ignore can't be told that one is a directory, and takes quadratic time with an index.
 */
#pragma once

#include <stdbool.h>

#include "base/memory.h"

struct git_ignore_query {
	const char *path; /* borrowed; from the top of the workspace */
	bool is_directory;
	bool is_ignored; /* never of a path that is, or holds, a tracked file */
};

struct git_ignore_queries {
	VEC(struct git_ignore_query) list; /* by path_compare(), with each directory above one */
	char *gap;                         /* why the answers may be wrong, as a clause; or NULL */
};

/* Outside any repository, the rules are those that it would have at the workspace's top. */
void git_ignore_answer(const char *workspace_path, struct git_ignore_queries *queries);
void git_ignore_queries_cleanup(struct git_ignore_queries *queries);
