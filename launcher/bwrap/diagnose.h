/* Turns bubblewrap's last words into a fault with a remedy. */
#pragma once

#include <stdbool.h>

#include "base/error.h"

/* `complaint` is its standard error, `status` its wait status. Returns -1. */
int diagnose_bwrap(const char *complaint, int status, struct error *error);
/* Whether it failed at --disable-userns: before 0.8, or where /proc/sys is read-only. */
bool diagnose_cannot_disable_userns(const char *complaint);
