/* What the parts of a session share: the sandbox as they see it, and what they have to say. */
#pragma once

#include "launcher/git/config-diff.h"
#include "launcher/git/git.h"
#include "launcher/mount/guard.h"

struct git_run {
	const struct git *git;
	const struct plan *plan;
	int root;               /* the sandbox's, borrowed; -1 before it stands */
	int private;            /* GIT_PRIVATE_DIRECTORY, or -1 */
	struct strings watched; /* owns the paths that the guard has borrowed */
	struct strings notices; /* sentences, and commands that start with a space */
};

/* Opens what the sandbox has in the place of the host's `path`, as fd_open() does. */
int git_run_open(const struct git_run *run, const char *path, int flags);
/* The plan's operation on exactly that place, if it is of that kind. */
const struct mount_op *git_run_op(const struct git_run *run, const char *path, enum op_kind kind);

/* Has the guard watch `path` below `top`, and what it holds. */
void git_run_watch_at(struct git_run *run, struct notify_paths *paths, int top, const char *path);
/* The same for the host's `path`, if the sandbox sees it change. */
void git_run_watch(struct git_run *run, struct notify_paths *paths, const char *path);

void git_run_say(struct git_run *run, const char *format, ...) PRINTF(2);
/* A line to paste, for git in the host's `directory`. */
void git_run_say_command(struct git_run *run, const char *directory, const char *arguments);
/* Says which changes to a repository's config were not kept, if any. */
void git_run_say_changes(struct git_run *run, const char *directory, struct git_changes *changes);
