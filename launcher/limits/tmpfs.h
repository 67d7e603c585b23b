/* The file systems of a sandbox that live in memory: its tmpfs mounts and vanishing overlays. */
#pragma once

#include <stdint.h>
#include <sys/types.h>

#include "base/buffer.h"
#include "base/error.h"

struct tmpfs_mount {
	int fd;
	dev_t device;
	uint64_t initial_bytes;
	uint64_t initial_files;
};

/* Empty when zeroed. */
struct tmpfs {
	VEC(struct tmpfs_mount) mounts;
};

/* What was added since tmpfs_open(). */
struct tmpfs_use {
	uint64_t bytes; /* with what the kernel keeps for each file */
	bool full;      /* one of them is */
};

/* Call it before the command can rename anything. */
int tmpfs_open(struct tmpfs *tmpfs, int root, const struct strings *targets, struct error *error);
struct tmpfs_use tmpfs_measure(const struct tmpfs *tmpfs);
/* Whether that process of `proc` has a file on one of them open for writing. */
bool tmpfs_is_written_by(const struct tmpfs *tmpfs, int proc, pid_t pid);
void tmpfs_cleanup(struct tmpfs *tmpfs);
