/*
 * Brings the submodules that were cloned into a tmpfs to the host, without the command's config and
 * hooks. It does so during the run too, since git on the host fails on a work tree without them.
 */
#pragma once

#include "launcher/git/run.h"

struct git_staging {
	const char *path; /* the host's directory of submodules */
	int fd;           /* the tmpfs that the sandbox has there */
	dev_t device;
};

/* A repository in one of those. */
struct git_module {
	const struct git_staging *staging;
	char *name;              /* below it */
	int on_host;             /* the directory that was made for it, or -1 */
	bool is_staged;          /* as last listed */
	struct git_config given; /* its config there */
	struct strings copied;   /* the files there that git may remove again */
};

/* Empty when zeroed. */
struct git_modules {
	VEC(struct git_staging) stagings;
	VEC(struct git_module) list;
	bool is_cut; /* there were too many directories to search */
};

/* Returns whether there is a tmpfs to watch. */
bool git_modules_join(struct git_modules *modules, const struct git_run *run);
void git_modules_list(struct git_modules *modules, struct git_run *run, struct notify_paths *paths);
void git_modules_update(struct git_modules *modules, const struct git_run *run);
int git_modules_finish(struct git_modules *modules, struct git_run *run, struct error *error);
/* Whether the host's `path` is a git directory that was made for one of them. */
bool git_modules_has(const struct git_modules *modules, const char *path);
void git_modules_cleanup(struct git_modules *modules);
