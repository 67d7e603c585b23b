/* Lets pinwrap rewrite a file that it generated in a sandbox's own, read-only root. */
#pragma once

#include <stdint.h>

/*
 * Opens `path` through a private, writable clone of its directory, which is attached nowhere. No
 * mount of the host may hold the path. Gives -1 if `mount_namespace` is, or where the system allows
 * no attaching.
 */
int reopen_for_writing(int mount_namespace, const char *path, uint64_t deadline);
