/* When the change time of a file can stand for its content. */
#pragma once

#include <stdbool.h>

/* Whether `fd` is on a local disk whose file system moves the change time at every change. */
bool lease_is_local(int fd);
/*
 * Takes a read lease, until `fd` is closed. It is granted only to the file's owner or root, and
 * only while nobody has the file open or mapped for writing: a write through a mapping that exists
 * already need not move any time.
 */
bool lease_take(int fd);
