/* The first line is a pattern and the rest a path. An escaped path matches itself. */
#include "policy/pattern.h"

#include <stdint.h>
#include <string.h>

#include "base/path.h"
#include "policy/expand.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	AUTO(string) char *text = xstrndup((const char *)data, size);
	char *newline = strchr(text, '\n');

	if (!newline)
		return 0;
	*newline = '\0';

	AUTO(string) char *path = path_clean(newline + 1);
	AUTO(string) char *escaped = expand_escape(path);
	AUTO(error) struct error error = { 0 };
	AUTO(pattern) struct pattern pattern = { 0 };
	AUTO(pattern) struct pattern exact = { 0 };

	if (!path_within(path, ".") || strcmp(path, ".") == 0)
		return 0;
	/* Whatever names a file also names a directory of that name. */
	if (pattern_compile(text, &pattern, &error) == 0 &&
	    pattern_matches(&pattern, path, false) && !pattern_matches(&pattern, path, true))
		abort();
	if (pattern_compile(escaped, &exact, &error) < 0 || !pattern_matches(&exact, path, false))
		abort();

	AUTO(string) char *literal = pattern_literal(path);
	AUTO(pattern) struct pattern pasted = { 0 };

	if (pattern_compile(literal, &pasted, &error) < 0 || pasted.has_wildcard ||
	    !pattern_matches(&pasted, path, false))
		abort();
	return 0;
}
