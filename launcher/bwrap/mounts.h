/* The plan's operations as bwrap's arguments. */
#pragma once

#include "launcher/bwrap/call.h"

void bwrap_mounts_add(struct bwrap_call *call, const struct bwrap_request *request);
/* For MOUNTS_ATTACHED: a text that is equal for plans that ask the same of bwrap. The caller frees
 * it. */
char *bwrap_mounts_summary(const char *program, const struct plan *plan);
