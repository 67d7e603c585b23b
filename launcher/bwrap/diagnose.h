/* Turns bubblewrap's last words into a fault with a remedy. */
#pragma once

#include "base/error.h"

/* `complaint` is its standard error, `status` its wait status. Returns -1. */
int diagnose_bwrap(const char *complaint, int status, struct error *error);
