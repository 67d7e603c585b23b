/*
 * Paths as text; nothing here touches the disk. A clean path has no empty, "." or inner ".."
 * component and no final slash. The caller frees each `char *`.
 */
#pragma once

#include <stdbool.h>

/* `path` made clean. Nothing at all is ".". */
char *path_clean(const char *path);
/* `name` below `directory`, or `name` alone if it is absolute; clean. */
char *path_join(const char *directory, const char *name);
/* Of a clean path: "/" for "/a" and for "/", "." for "a". */
char *path_parent(const char *path);
const char *path_name(const char *path);
bool path_has_dotdot(const char *path);

/* What follows `directory` in `path`: "." if they are equal, NULL if outside. Both are clean. */
const char *path_below(const char *path, const char *directory);
bool path_within(const char *path, const char *directory);
/* Sorts a directory directly before all that is below it. */
int path_compare(const char *one, const char *other);
