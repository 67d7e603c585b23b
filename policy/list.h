/* Keys that hold a list. Entries only pile up here: merge.h settles those that compete. */
#pragma once

#include "policy/value.h"

/* Adds the statement's entries, or clears the list if its value is empty. */
int list_apply(const struct value_context *context);
