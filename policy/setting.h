/* Keys that hold a single value. `object` is the struct that the key's offsets count from. */
#pragma once

#include "policy/value.h"

/* Parses `text`, which is expanded, and replaces what an earlier layer set. */
int setting_apply(const struct value_context *context, const char *text, void *object);
/* The value as a policy spells it, unquoted, or NULL for none. The caller frees it. */
char *setting_text(const struct key *key, const void *object);
