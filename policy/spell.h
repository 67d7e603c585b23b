/* A rule as a hint gives it: a flag that is quoted for a shell, or a line of a policy file. */
#pragma once

#include "base/error.h"

/*
 * The rule that gives `key`, which has its flags, the `value`; in the form of the one at `like`.
 * The caller frees what each of these returns.
 */
char *spell_rule(struct origin like, const char *section, const char *key, const char *value);
/* The same for a value that is written already as a file needs it. */
char *spell_line(const char *key, const char *written);
/* A --set flag. */
char *spell_setting(const char *section, const char *key, const char *value);
