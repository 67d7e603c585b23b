/*
 * Reads small objects of a repository, loose or packed. The files are hostile input and no hash is
 * checked: what comes out is only known to be made of what the sandbox could read there.
 */
#pragma once

#include <stdint.h>

#include "base/buffer.h"

enum {
	GIT_SHA1_BYTES = 20,
	GIT_SHA256_BYTES = 32,
	GIT_LARGEST_OBJECT = 4 << 20,
};

/* Padded with zeros. */
struct git_id {
	uint8_t bytes[GIT_SHA256_BYTES];
};

struct git_objects {
	int directory; /* or -1 */
	size_t id_bytes;
	struct strings packs; /* the names in pack/ */
	int64_t budget;       /* of bytes to read, so that a forged store can't take long */
};

/* Takes over `directory`. */
struct git_objects git_objects_open(int directory, size_t id_bytes);
void git_objects_cleanup(struct git_objects *objects);

/* Reads as many digits as an ID has here. */
bool git_objects_parse_id(const struct git_objects *objects, const char *hex, struct git_id *id);
/* Whether the object can be read, and holds exactly `bytes`. */
bool git_objects_equal(struct git_objects *objects, const struct git_id *id,
		       const struct buffer *bytes);
/* Turns a commit's ID into that of what it has at `path`, or into zeros. False if unknown. */
bool git_objects_resolve(struct git_objects *objects, struct git_id *id, const char *path);
