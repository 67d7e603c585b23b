/* What `git = commit`, `read-only` and `open` add to the sources. Call these in this order. */
#pragma once

#include "launcher/git/layout.h"
#include "launcher/mount/sources.h"

/* Empty when zeroed. */
struct git {
	enum git_mode mode;
	struct provenance from;
	struct git_layout layout;
};

/* Mounts the git directories that lie outside the workspace, and brings in the user's identity. */
int git_mount(struct git *git, struct sources *sources, const struct policy *policy,
	      struct error *error);
/* Protects what would let the command have git run code on the host, or harm other worktrees. */
int git_protect(const struct git *git, struct sources *sources, struct error *error);
/* Has git ignore hidden paths, and warns of tracked ones. A hidden .git hides its repository. */
int git_tell_hidden(const struct git *git, struct sources *sources, struct error *error);
void git_cleanup(struct git *git);
