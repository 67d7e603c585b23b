/* The input is git's index. Only the paths that were asked for come out. */
#include <stdint.h>

#include "base/fd.h"
#include "launcher/git/split-index.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void check(const uint8_t *data, size_t size, size_t id_bytes)
{
	AUTO(strings) struct strings paths = { 0 };
	AUTO(strings) struct strings gitlinks = { 0 };
	AUTO(git_entries) struct git_entries tracked = { 0 };
	AUTO(git_entries) struct git_entries replacements = { 0 };
	AUTO(buffer) struct buffer link = { 0 };

	strings_split(&paths, ".env .env a a/b/.env \xff", " ");
	git_index_find(fd_from_bytes(data, size), id_bytes, &paths, &tracked);
	git_index_list_gitlinks(fd_from_bytes(data, size), id_bytes, 8, &gitlinks);
	git_index_read_link(fd_from_bytes(data, size), id_bytes, &link, &replacements);
	if (link.length > size || git_ewah_rank((const char *)data, size / 8, size) > size)
		abort();
	/* A path can be both a file and a directory in a forged index. */
	if (tracked.list.count > 2 * (paths.count - 1))
		abort();
	VEC_EACH (entry, &tracked.list)
		if (!strings_contain(&paths, entry->path))
			abort();
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	check(data, size, GIT_SHA1_BYTES);
	check(data, size, GIT_SHA256_BYTES);
	return 0;
}
