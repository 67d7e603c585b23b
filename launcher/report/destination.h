/* Where pinwrap writes a result on the host. An earlier run may have planted links there. */
#pragma once

#include <sys/stat.h>

#include "base/error.h"

/*
 * Opens the directory that holds `path`, through no symlink, and examines what is at `path`:
 * `st_mode` is 0 if nothing is. A symlink there is refused. `what` is for the message.
 */
int destination_open(const char *path, const char *what, struct stat *status, struct error *error);
/* Adds the fault for errno. Returns -1. */
int destination_fault(const char *path, const char *what, struct error *error);
