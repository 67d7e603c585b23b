#include "launcher/tree/digest-cache.h"

#include <inttypes.h>
#include <stdio.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/path.h"
#include "base/user.h"
#include "launcher/tree/remove.h"
#include "launcher/tree/scratch.h"

enum {
	MAX_FILES = 1000,
	MAX_BYTES = 512 << 20,
};

static const char area[] = "digests";

struct kept {
	const char *name;
	uint64_t size;
	uint64_t used;
};

/* Not by path: machines that share a home have different trees under one path. */
static char *name_for(int top)
{
	struct stat status;

	if (fstat(top, &status) < 0)
		return NULL;
	return xasprintf("%jx-%jx", (uintmax_t)status.st_dev, (uintmax_t)status.st_ino);
}

void digest_cache_load(int top, struct stat_index *index)
{
	AUTO(fd) int directory = user_state_find(area);
	AUTO(string) char *name = name_for(top);

	if (directory >= 0 && name)
		stat_index_read(index, directory, name, MAX_BYTES);
}

static int latest_first(const void *one, const void *other)
{
	uint64_t first = ((const struct kept *)one)->used;
	uint64_t second = ((const struct kept *)other)->used;

	return (first < second) - (first > second);
}

/* Leaves room for one more file of `size`. By access time, so that a use needs no write. */
static void make_room(int directory, uint64_t size)
{
	AUTO(strings) struct strings names = { 0 };
	VEC(struct kept) files = { 0 };
	struct stat status;

	fd_list(directory, &names);
	VEC_EACH (name, &names)
		if (fstatat(directory, *name, &status, AT_SYMLINK_NOFOLLOW) == 0)
			VEC_PUSH(&files, (struct kept){ *name, (uint64_t)status.st_size,
							clock_nanoseconds(status.st_atim) });
	if (files.count > 0)
		qsort(files.items, files.count, sizeof(struct kept), latest_first);
	for (size_t i = 0, count = 1; i < files.count; i++) {
		if (count < MAX_FILES && files.items[i].size <= MAX_BYTES - size) {
			count++;
			size += files.items[i].size;
		} else {
			unlinkat(directory, files.items[i].name, 0);
		}
	}
	free(files.items);
}

/* Storing would change the digest of a tree that holds the cache. */
static bool holds_cache(const char *tree)
{
	AUTO(string) char *state = user_state_directory();

	return !state || path_within(state, tree);
}

void digest_cache_store(int top, const char *tree, const struct stat_index *index)
{
	if (index->bytes.length == 0 || index->bytes.length > MAX_BYTES || holds_cache(tree))
		return;

	AUTO(error) struct error ignored = { 0 };
	AUTO(scratch) struct scratch scratch = { 0 };
	AUTO(string) char *name = name_for(top);
	AUTO(fd) int directory = user_state_open(area, &ignored);

	/* Written in the scratch area, which any run sweeps. The checksum stands in for a sync. */
	if (!name || directory < 0 || scratch_create(&scratch, &ignored) < 0)
		return;

	AUTO(fd) int file = fd_create(scratch.fd, name, O_WRONLY, 0600);

	if (file < 0 || fd_write_all(file, index->bytes.data, index->bytes.length) < 0)
		return;
	tree_remove(directory, name, &ignored);
	make_room(directory, index->bytes.length);
	renameat(scratch.fd, name, directory, name);
}
