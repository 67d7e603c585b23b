/* The commits of a draft: those that its HEAD has, and the workspace's lacks. */
#pragma once

#include "launcher/draft/patch.h"
#include "launcher/draft/preflight.h"
#include "launcher/draft/protected.h"
#include "launcher/draft/repository.h"

/* Empty when zeroed. */
struct commits {
	/* Has their objects, checked, and borrows the others from the workspace's. */
	struct repository repository;
	char *base;              /* the workspace's HEAD, or NULL before its first commit */
	char *head;              /* the draft's, or NULL if there are none */
	struct strings ids;      /* the oldest first */
	struct strings subjects; /* one for each */
	struct strings paths;    /* that any of them changes; sorted */
	struct protected_paths protected;
	bool knows_protected;
};

/* The draft is open for reading, and admits views. */
int commits_load(const struct draft *draft, struct commits *commits, struct error *error);
void commits_cleanup(struct commits *commits);
/* The caller frees it. */
char *commits_digest(const struct commits *commits);
/* Returns a nameless file with each commit and its changes. */
int commits_show(const struct commits *commits, enum patch_form form, struct error *error);

/* What else a draft holds, as git in there tells it. Empty when zeroed. */
struct leftovers {
	struct strings uncommitted; /* paths */
	struct strings branches; /* or tags, with commits that neither HEAD nor the workspace has */
	struct strings
		repositories; /* the git directories of others with commits, as of submodules */
};

int commits_find_leftovers(const struct draft *draft, const struct commits *commits,
			   const struct changes *changes, struct leftovers *leftovers,
			   struct error *error);
void leftovers_cleanup(struct leftovers *leftovers);

/* Makes the new branch in the workspace's repository, if `digest` and `within` allow it. */
int commits_apply(const struct draft *draft, const struct commits *commits, const char *branch,
		  const struct preflight_options *options, struct error *error);
