/* Copies a file or tree into a running sandbox, as cp -R would in there. */
#pragma once

#include "launcher/copy/copy.h"

/*
 * Directories are merged, and files overwritten in place. Links are copied as they are, and special
 * files left out. A failure removes what was created, but can't restore what was overwritten.
 */
int copy_in(const struct copy_request *request, struct copy_result *result, struct error *error);
