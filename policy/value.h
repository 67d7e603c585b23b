/* What the values of all keys share. Faults get their origin from the caller. */
#pragma once

#include "policy/expand.h"
#include "policy/statement.h"

/* The statement that is being read, and its surroundings. */
struct value_context {
	struct policy *policy;
	const struct layer *layer;
	const struct statement *statement;
	struct provenance from;
	struct error *error;
};

/* The statement's text. *text is NULL only if a variable is unset and the key is "optional". */
int value_expand(const struct value_context *context, enum expand_style style, char **text);
/* The same for a part of the value. */
int value_expand_part(const struct value_context *context, const char *written,
		      enum expand_style style, char **text);
/* Expanded text as a clean and absolute path, or pattern, on the host. */
int value_host_path(const struct value_context *context, const char *text, bool is_pattern,
		    char **path);
/* Whether a mount can be made at `text`. */
int value_check_target(const char *text, struct error *error);
int value_refuse_conflict(const char *subject, struct origin earlier, struct error *error);

/* The member at `offset` of the struct that a key writes to. */
#define VALUE_FIELD(type, object, offset) ((typeof(type) *)((char *)(object) + (offset)))
