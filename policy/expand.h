/* Expands quotes, "~" and variables in a policy's values, and quotes text for a policy. */
#pragma once

#include "policy/policy.h"

enum expand_style {
	EXPAND_TEXT,    /* one path or text, spaces included */
	EXPAND_PATTERN, /* the same, but wildcards in the values of variables are escaped */
	EXPAND_WORDS,   /* a list, any word of which may be quoted */
};

/* After a success, exactly one of the two is set. */
struct expansion {
	char *text;
	char *unset; /* the name of a variable that has no value */
};

/* Drops quotes, and expands "~" and variables. Of the policy it reads `home` and `directory`. */
int expand_value(const char *written, enum expand_style style, const struct policy *policy,
		 struct expansion *expansion, struct error *error);
void expansion_cleanup(struct expansion *expansion);
int expand_refuse_unset(const char *name, bool may_be_optional, struct error *error);

/* The pattern that matches just `text`. The caller frees it. */
char *expand_escape(const char *text);
/* What to write in a file to get `text`. The caller frees it. */
char *expand_quote(const char *text);
