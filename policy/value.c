#include "policy/value.h"

#include <limits.h>
#include <string.h>

#include "base/path.h"

int value_expand_part(const struct value_context *context, const char *written,
		      enum expand_style style, char **text)
{
	const struct statement *statement = context->statement;
	AUTO(expansion) struct expansion expansion = { 0 };

	if (context->layer->literal) {
		*text = xstrdup(written);
		return 0;
	}
	if (expand_value(written, style, context->policy, &expansion, context->error) < 0)
		return -1;
	if (!expansion.text && !(statement->flags & KEY_OPTIONAL)) {
		expand_refuse_unset(expansion.unset, statement->key->flags & KEY_OPTIONAL,
				    context->error);
		return -1;
	}
	*text = STEAL(expansion.text);
	return 0;
}

int value_expand(const struct value_context *context, enum expand_style style, char **text)
{
	return value_expand_part(context, context->statement->value, style, text);
}

static int check_length(const char *path, struct error *error)
{
	if (strlen(path) < PATH_MAX)
		return 0;
	error_set(error, ERROR_LIMIT_EXCEEDED, "a path is longer than %d bytes: %.60s...",
		  PATH_MAX - 1, path);
	return error_hint(error, "the kernel takes none so long; name a directory above it");
}

int value_host_path(const struct value_context *context, const char *text, bool is_pattern,
		    char **path)
{
	const char *directory = context->layer->directory;
	AUTO(string) char *escaped = is_pattern ? expand_escape(directory) : NULL;
	AUTO(string) char *joined = path_join(escaped ? escaped : directory, text);

	if (!context->layer->literal && context->statement->value[0] == '~' && text[0] == '~') {
		error_set(context->error, ERROR_POLICY_VALUE, "only your own home is written ~: %s",
			  text);
		return error_hint(context->error, "write ~/PATH or the whole path; ./%s is a file",
				  text);
	}
	if (check_length(joined, context->error) < 0)
		return -1;
	*path = STEAL(joined);
	return 0;
}

int value_check_target(const char *text, struct error *error)
{
	AUTO(string) char *clean = path_clean(text);
	const char *fault = NULL;

	if (text[0] != '/')
		fault = "is not absolute";
	else if (path_has_dotdot(text))
		fault = "holds \"..\"";
	else if (strcmp(clean, "/") == 0)
		fault = "is the sandbox's root";
	else if (path_within(clean, "/proc"))
		fault = "is in /proc";
	if (!fault)
		return check_length(clean, error);
	error_set(error, ERROR_TARGET_INVALID, "the mount target %s: %s", fault, text);
	error_path(error, text);
	return error_hint(error, "give it a target such as /data: a whole path, not / or in /proc");
}

int value_refuse_conflict(const char *subject, struct origin earlier, struct error *error)
{
	AUTO(string) char *place = error_origin_text(earlier);

	error_set(error, ERROR_POLICY_CONFLICT, "%s was given another value already, %s %s",
		  subject, earlier.line > 0 ? "at" : "by", place);
	return error_hint(error,
			  "keep one of the two; only a later file or a flag overrides a file");
}
