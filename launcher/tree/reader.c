#include "launcher/tree/reader.h"

#include <errno.h>
#include <time.h>
#include <unistd.h>

#include "base/clock.h"

enum {
	MAX_TICK = 10 * MILLISECOND
};

struct stamp stamp_of(const struct stat *status)
{
	return (struct stamp){ status->st_dev, status->st_ino, clock_nanoseconds(status->st_mtim),
			       clock_nanoseconds(status->st_ctim) };
}

void stamp_settle(const struct stamp *stamp)
{
	struct timespec now;

	/* Before Linux 6.13, a second write within one tick leaves the times as they are. */
	clock_gettime(CLOCK_REALTIME_COARSE, &now);
	if (stamp->changed == clock_nanoseconds(now))
		nanosleep(&(struct timespec){ .tv_nsec = MAX_TICK }, NULL);
}

bool stamp_matches(const struct stamp *stamp, const struct stat *status)
{
	return stamp->device == status->st_dev && stamp->inode == status->st_ino &&
	       stamp->modified == clock_nanoseconds(status->st_mtim) &&
	       stamp->changed == clock_nanoseconds(status->st_ctim);
}

static int stale(void)
{
	errno = ESTALE;
	return -1;
}

static int check(struct reader *reader)
{
	off_t size = reader->status.st_size;

	if (fstat(reader->fd, &reader->status) < 0)
		return -1;
	if (!S_ISREG(reader->status.st_mode) || reader->status.st_size != size ||
	    !stamp_matches(&reader->stamp, &reader->status))
		return stale();
	return 0;
}

int reader_open(struct reader *reader, int parent, const char *name, const struct stamp *stamp,
		uint64_t size)
{
	/* O_NONBLOCK, so that a FIFO swapped in since the lstat can't block the open. */
	int flags = O_RDONLY | O_NONBLOCK | O_NOCTTY;

	*reader = (struct reader){
		.fd = name[0] ? fd_open(parent, name, flags) : fd_reopen(parent, flags),
		.status.st_size = (off_t)size,
		.stamp = *stamp,
		.left = size,
	};
	return reader->fd < 0 ? -1 : check(reader);
}

int reader_open_pinned(struct reader *reader, int parent, const char *name,
		       const struct stamp *stamp, uint64_t size)
{
	AUTO(fd) int pinned = name[0] ? fd_open(parent, name, O_PATH) : fd_duplicate(parent);
	struct stat status;

	if (pinned < 0 || fstat(pinned, &status) < 0)
		return -1;
	if (!S_ISREG(status.st_mode) || !stamp_matches(stamp, &status))
		return stale();
	return reader_open(reader, pinned, "", stamp, size);
}

ssize_t reader_read(struct reader *reader, uint8_t chunk[static READER_CHUNK])
{
	ssize_t length =
		reader->at_end ? 0 : TEMP_FAILURE_RETRY(read(reader->fd, chunk, READER_CHUNK));

	if (length < 0)
		return -1;
	if ((uint64_t)length > reader->left || (length == 0 && reader->left > 0))
		return stale();
	if (length == 0)
		return check(reader);
	reader->left -= (uint64_t)length;
	/* A short read that ends at the known size spares the read that would return nothing. */
	reader->at_end = reader->left == 0 && length < READER_CHUNK;
	return length;
}

void reader_cleanup(struct reader *reader)
{
	fd_cleanup(&reader->fd);
}
