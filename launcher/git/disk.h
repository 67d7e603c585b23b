/* What git's files on the host say, forged or not. The caller frees each `char *`; NULL is none. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <sys/stat.h>

/* What tells git to run something, or to look elsewhere for that. Each list ends in NULL. */
extern const char *const git_repository_controls[];
extern const char *const git_record_controls[];
/* What git reads of another worktree, to spare its commits and to keep off its branch. */
extern const char *const git_record_contents[];

/* The text of `locked` in the copy of a worktree's record. */
#define GIT_LOCK_REASON "outside the sandbox\n"

/* The S_IFMT bits of `name` itself, or 0. */
mode_t git_disk_type(const char *directory, const char *name);
/* Whether `name` itself is there, and was made or changed since `start`, by the clock of file
 * times. */
bool git_disk_has_changed(const char *directory, const char *name, uint64_t start);
/* The path that the one-line file `name` holds, as written. */
char *git_disk_pointer(const char *directory, const char *name);
/* What `text`, which may be NULL, names as seen from `directory`; canonical. */
char *git_disk_follow(const char *directory, const char *text);

/* The work tree that a record's `gitdir` names. */
char *git_disk_record_tree(const char *record);
/* The work tree that a submodule's configuration names. */
char *git_disk_repository_tree(const char *repository);
/* The repository that holds `record`, if that is one. */
char *git_disk_repository_above(const char *record);

/* Whether it is called .git, NAME.git or .bare, and is no work tree. */
bool git_disk_has_git_name(const char *path);
/* Whether it lies among the submodules of such a repository, or of one of its worktrees. */
bool git_disk_is_in_modules(const char *path);
