/*
 * The race-safe read of a regular file. A failure is -1 with errno, fit for fault_errno(): ESTALE
 * says that the file is not, or did not stay, the one that was stamped.
 */
#pragma once

#include <stdint.h>

#include "base/fd.h"

enum {
	READER_CHUNK = 64 * 1024
};

/* What tells one state of a file or directory from the next. Times are in nanoseconds. */
struct stamp {
	dev_t device;
	ino_t inode;
	uint64_t modified;
	uint64_t changed;
};

struct stamp stamp_of(const struct stat *status);
/* Returns once any further change would move the times: at once, or after a clock tick. */
void stamp_settle(const struct stamp *stamp);
bool stamp_matches(const struct stamp *stamp, const struct stat *status);

struct reader {
	int fd; /* start with -1 */
	struct stat status;
	struct stamp stamp;
	uint64_t left;
	bool at_end;
};

/* Opens `name` in `parent`, or `parent` itself for "", which an lstat found to be regular. */
int reader_open(struct reader *reader, int parent, const char *name, const struct stamp *stamp,
		uint64_t size);
/* The same, but what has taken the file's place is not opened at all. It is slower. */
int reader_open_pinned(struct reader *reader, int parent, const char *name,
		       const struct stamp *stamp, uint64_t size);
/* Returns 0 only once all was read and the file is still as it was. */
ssize_t reader_read(struct reader *reader, uint8_t chunk[static READER_CHUNK]);
void reader_cleanup(struct reader *reader);
