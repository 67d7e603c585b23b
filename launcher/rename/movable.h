/*
 * An overlay that a user has mounted fails the rename of a directory with EXDEV, unless that lies
 * in the upper layer alone. This makes it so, in place: names, content, modes, times of
 * modification and extended attributes stay as they are.
 */
#pragma once

#include "base/error.h"

/*
 * 0 if the kernel would say EXDEV for `name` in `parent`, else 1. `shown` is its path in messages.
 * A directory of the lower layer is copied up by this, without its entries.
 */
int movable_test(int parent, const char *name, const char *shown, struct error *error);
/*
 * Refuses a tree that has a mount in it. A failure, or a signal other than KILL, leaves each file
 * under its name: signals are blocked while one is not.
 */
int movable_make(int parent, const char *name, const char *shown, struct error *error);
