/* A journal that parses names nothing outside its workspace, and survives being stored again. */
#include "launcher/draft/journal.h"

#include <stdint.h>
#include <string.h>

#include "base/path.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void check_path(const char *path)
{
	AUTO(string) char *full = path_join("/top", path);

	if (!path_within(full, "/top") || path_has_dotdot(path))
		abort();
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	AUTO(buffer) struct buffer given = { 0 };
	AUTO(buffer) struct buffer once = { 0 };
	AUTO(buffer) struct buffer twice = { 0 };
	AUTO(journal) struct journal first = { 0 };
	AUTO(journal) struct journal second = { 0 };

	buffer_append(&given, data, size);
	if (!journal_parse(&given, &first))
		return 0;
	VEC_EACH (swap, &first.swaps)
		check_path(swap->path);
	VEC_EACH (step, &first.modes)
		check_path(step->path);
	journal_format(&first, &once);
	if (!journal_parse(&once, &second))
		abort();
	journal_format(&second, &twice);
	if (once.length != twice.length || memcmp(once.data, twice.data, once.length) != 0)
		abort();
	return 0;
}
