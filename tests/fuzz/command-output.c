/* What a command can choose: git's trace, a program's first bytes, and names that are printed. */
#include <stdint.h>
#include <string.h>

#include "base/fd.h"
#include "base/text.h"
#include "launcher/git/trace.h"
#include "launcher/trace/executable.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void check_trace(const uint8_t *data, size_t size)
{
	AUTO(git_trace) struct git_trace trace = { 0 };

	git_trace_read(&trace, fd_from_bytes(data, size));
	if (trace.committed && !trace.ran)
		abort();
}

static void check_executable(const uint8_t *data, size_t size)
{
	AUTO(fd) int file = fd_from_bytes(data, size);
	AUTO(string) char *interpreter = executable_read(file).interpreter;

	if (interpreter && (interpreter[0] != '/' || strlen(interpreter) > size))
		abort();
}

/* What is escaped holds no control character, and is valid UTF-8. */
static void check_name(const char *name)
{
	AUTO(string) char *shown = text_escape(name);
	AUTO(string) char *as_utf8 = text_utf8(shown);
	AUTO(string) char *word = text_quote(name);

	for (const char *at = shown; *at; at++)
		if ((unsigned char)*at < ' ' || *at == '\x7f')
			abort();
	if (strcmp(shown, as_utf8) != 0 || !word[0])
		abort();
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	AUTO(string) char *name = xstrndup((const char *)data, size);

	check_trace(data, size);
	check_executable(data, size);
	check_name(name);
	return 0;
}
