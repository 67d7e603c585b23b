/* Records the paths that calls could not use, by looking only at the sandbox's file system. */
#pragma once

#include <sys/types.h>

#include "launcher/mount/plan.h"
#include "launcher/trace/calls.h"

enum miss_kind {
	MISS_NONE, /* the command made the path itself, later on */
	MISS_ABSENT,
	MISS_HIDDEN,
	MISS_READ_ONLY,
	MISS_32_BIT, /* a program that the filter kills at its first call */
};

struct miss {
	char *path; /* inside, after symlinks */
	enum miss_kind kind;
	enum use use; /* the most that was wanted */
	uint64_t time;
};

struct misses {
	const struct plan *plan;
	int root; /* of the sandbox; borrowed */
	bool multiarch;
	VEC(struct miss *) all;
	void *by_path; /* for tsearch() */
	size_t bytes;
	bool overflowed; /* some were dropped, to bound the memory */
};

/*
 * Whether a path that is missing in this mount is missing on the host too. Not so in a kept home.
 */
bool misses_shows_host(const struct mount_op *op);
/* To be called while the caller waits, before its call has changed anything. */
void misses_record(struct misses *misses, const struct path_use *path_use, pid_t caller,
		   uint64_t time);
void misses_cleanup(struct misses *misses);
