/* Puts git's directories and files where git in the sandbox will look for them. */
#pragma once

#include "launcher/git/git.h"

/* The host's `path` as the sandbox names it: only the workspace moves. The caller frees it. */
char *git_place_inside(const struct sources *sources, const char *path);
/* Mounts the host's `path` there, if it exists and has no symlink in it. Returns it, or NULL. */
struct source *git_place_mount(const struct git *git, struct sources *sources, const char *path,
			       enum mount_mode mode);
/* Covers the host's file `name` in `directory` with a read-only one that holds `text`. */
int git_place_text(const struct git *git, struct sources *sources, const char *directory,
		   const char *name, const struct buffer *text, struct error *error);
/* Covers the one-line file with one that names `path`, if its own text would miss that inside. */
int git_place_pointer(const struct git *git, struct sources *sources, const char *directory,
		      const char *name, const char *path, struct error *error);
/* Mounts a tmpfs there. */
void git_place_tmpfs(const struct git *git, struct sources *sources, const char *path,
		     const char *reason);
/* Whether the sandbox has only a copy of the host's `path`, or nothing. */
bool git_place_is_shielded(const struct sources *sources, const char *path);
/* Appends a repository's config as the sandbox needs it. Returns 1 if that is not as it is. */
int git_place_read_config(const struct sources *sources, const struct git_directory *repository,
			  struct buffer *text);
/* Whether `tree`, which may be NULL, is the workspace, or shows a directory of it in its place. */
bool git_place_is_workspace(const struct sources *sources, const struct source *tree);
