/*
 * Values in a syntax that a policy does not have: lists, braces, regular expressions and the like.
 * A file can have any name, so such a value is refused only once it proves to name nothing.
 */
#pragma once

#include "policy/value.h"

/*
 * What the statement's value seems to be meant as, or NULL if it reads as it is. `text` is the
 * value once expanded. The policy owns the result.
 */
const struct mistake *mistake_find(const struct value_context *context, const char *text,
				   bool is_pattern);
/* A rule that `must_exist` gets the code of any missing path, and others that of a bad value. */
int mistake_refuse(const struct mistake *mistake, bool must_exist, struct origin origin,
		   struct error *error);
/* Refuses a `comment`, which starts with its mark, that seems to be the rule's value or more of it.
 */
int mistake_check_comment(const struct statement *statement, const char *comment,
			  struct error *error);
