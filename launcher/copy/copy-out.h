/* Copies a file or tree out of a running sandbox, by the rules of tree/collect.h. */
#pragma once

#include "launcher/copy/copy.h"

/* Replaces nothing, and follows no link on the host. */
int copy_out(const struct copy_request *request, struct copy_result *result, struct error *error);
