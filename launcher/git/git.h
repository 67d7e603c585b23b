/* What `git = commit`, `read-only` and `open` add to the sources, and what a run must know of it.
 */
#pragma once

#include "launcher/git/config.h"
#include "launcher/git/layout.h"
#include "launcher/mount/sources.h"

/* Inside: a tmpfs for the private copies of configurations, and for git's log of what it did. */
#define GIT_PRIVATE_DIRECTORY "/.pinwrap/git"
#define GIT_TRACE_NAME "trace"

#define GIT_COMMIT_REASON "git = commit"

/* A file of the host that the sandbox has a copy of. The copy is made anew if the file changes. */
struct git_cover {
	char *path;
	/* Of info/exclude: what the copy has besides. Else the file is hidden once it changes. */
	char *added_lines;
};

struct git_private_config {
	const struct git_directory *repository;
	char *name; /* of the copy */
	char *text; /* at launch */
};

/* Paths are the host's. Empty when zeroed. */
struct git {
	enum git_mode mode;
	struct provenance from;
	const struct policy *policy;
	struct git_layout layout;
	struct git_config withheld; /* the user's settings that change a commit, and stay out */
	VEC(struct git_cover) covers;
	VEC(struct git_private_config) private_configs;
	struct strings staged; /* directories of submodules, in which new ones go to a tmpfs */
};

/* The three steps, in this order. The patterns are matched before the last. */

/* Mounts the git directories that lie outside the workspace. */
int git_mount(struct git *git, struct sources *sources, const struct policy *policy,
	      struct error *error);
/* Protects what would let the command have git run code on the host, or harm other worktrees. */
int git_protect(const struct git *git, struct sources *sources, struct error *error);
/* Has git work despite the protections, or warns that it won't. */
int git_adapt(struct git *git, struct sources *sources, struct error *error);
void git_cleanup(struct git *git);
