/* What some directories take up on disk, with the files in them that were deleted but are open. */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* Upper directories of overlays. Borrows the descriptors, which may be O_PATH. */
struct disk_layers {
	int *items;
	size_t count;
	size_t capacity;
};

/*
 * Counts the blocks of each file once, and 1 KiB more for its inode. `proc` is the sandbox's. What
 * changes meanwhile may or may not count. -1 with errno.
 */
int disk_scan(const struct disk_layers *layers, int proc, uint64_t *bytes);
