/*
 * The input is a pack's index of PACK_AT bytes, and then the pack. Each object that the index lists
 * is read, as a blob and as a commit. The files are made in the current directory.
 */
#include <stdint.h>
#include <string.h>

#include "base/fd.h"
#include "launcher/git/object.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

enum {
	OBJECTS = 8,
	IDS_AT = 8 + 256 * 4,
	PACK_AT = IDS_AT + OBJECTS * (GIT_SHA1_BYTES + 8) + 2 * GIT_SHA1_BYTES,
};

static void write_file(int directory, const char *name, const uint8_t *data, size_t size)
{
	AUTO(fd) int file = openat(directory, name, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);

	if (fd_write_all(file, data, size) < 0)
		abort();
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	if (size < PACK_AT)
		return 0;

	AUTO(fd) int packs = fd_make_directories(AT_FDCWD, "objects/pack", 0700);

	write_file(packs, "one.idx", data, PACK_AT);
	write_file(packs, "one.pack", data + PACK_AT, size - PACK_AT);

	AUTO(git_objects)
	struct git_objects objects =
		git_objects_open(fd_open(AT_FDCWD, "objects", O_PATH), GIT_SHA1_BYTES);

	for (size_t i = 0; i < OBJECTS; i++) {
		struct git_id id = { 0 };

		memcpy(id.bytes, data + IDS_AT + i * GIT_SHA1_BYTES, GIT_SHA1_BYTES);
		git_objects_equal(&objects, &id, &(struct buffer){ 0 });
		git_objects_resolve(&objects, &id, "a/.env");
	}
	return 0;
}
