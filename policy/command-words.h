/* [policy] command: the words that "pinwrap PROFILE" starts. */
#pragma once

#include "policy/value.h"

/* Adds a line's words to those of its own layer. Those of an earlier layer go. */
int command_words_apply(const struct value_context *context);
