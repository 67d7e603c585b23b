/* Keys that hold a list. Entries are only appended here; merge.h resolves conflicts. */
#pragma once

#include "policy/value.h"

/* Adds the statement's entries, or clears the list if its value is empty. */
int list_apply(const struct value_context *context);
