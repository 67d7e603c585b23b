#include "launcher/tree/transfer.h"

#include <linux/fs.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "launcher/tree/lease.h"

enum {
	WRITE_BEHIND = 8 << 20
};

struct transfer transfer_start(const struct scan_spec *spec, struct transfer_shared *shared)
{
	return (struct transfer){
		.spec = spec,
		.shared = shared,
		.source.top = &spec->source,
		.copy.top = spec->copy,
		.chunk = xcalloc(READER_CHUNK, 1),
	};
}

void transfer_cleanup(struct transfer *transfer)
{
	cursor_cleanup(&transfer->source);
	cursor_cleanup(&transfer->copy);
	free(transfer->chunk);
}

/* Hashes all that the reader gives, and writes it to `copy` unless that is -1. */
static int hash_and_write(struct transfer *transfer, struct entry *entry, struct reader *reader,
			  int copy, struct error *error)
{
	struct sha256_ctx context;
	ssize_t length;
	off_t written = 0;
	off_t started = 0;

	sha256_init(&context);
	while ((length = reader_read(reader, transfer->chunk)) > 0) {
		sha256_update(&context, (size_t)length, transfer->chunk);
		if (copy >= 0 && fd_write_all(copy, transfer->chunk, (size_t)length) < 0)
			return cursor_write_failed(&transfer->copy, entry, error);
		written += length;
		if (copy >= 0 && transfer->spec->will_sync && written - started >= WRITE_BEHIND) {
			sync_file_range(copy, started, written - started, SYNC_FILE_RANGE_WRITE);
			started = written;
		}
		transfer->shared->bytes_done += (uint64_t)length;
		if (transfer->shared->stopped)
			return -1;
	}
	if (length < 0)
		return cursor_read_failed(&transfer->source, entry, error);
	entry->hash = hash_finish(&context);
	return 0;
}

/*
 * A clone has the source's blocks of that moment. The source is unchanged from before the clone to
 * the end of the read, so its hash is the clone's.
 */
static bool clone_blocks(struct transfer *transfer, const struct reader *reader, int copy)
{
	if (reader->left == 0 || transfer->cannot_clone)
		return false;
	transfer->cannot_clone = ioctl(copy, FICLONE, reader->fd) < 0;
	return !transfer->cannot_clone;
}

static int copy_file(struct transfer *transfer, struct entry *entry, struct reader *reader,
		     struct error *error)
{
	mode_t mode = S_IRUSR | (entry->mode & S_IXUSR) | (transfer->spec->writable ? S_IWUSR : 0);
	int parent = cursor_parent(&transfer->copy, entry);
	const char *name = cursor_name(&transfer->copy, entry);
	AUTO(fd) int copy = parent < 0 ? -1 : fd_create(parent, name, O_WRONLY, mode);

	if (copy < 0)
		return cursor_write_failed(&transfer->copy, entry, error);
	if (hash_and_write(transfer, entry, reader,
			   clone_blocks(transfer, reader, copy) ? -1 : copy, error) < 0)
		return -1;

	/* make and Python's caches go by these. */
	const struct timespec times[] = { { .tv_nsec = UTIME_OMIT }, reader->status.st_mtim };

	/* NFS reports a failed write at the close. */
	if (futimens(copy, times) < 0 || close(fd_steal(&copy)) < 0)
		return cursor_write_failed(&transfer->copy, entry, error);
	return 0;
}

int transfer_file(struct transfer *transfer, struct entry *entry, struct error *error)
{
	if (entry->is_hashed) {
		transfer->shared->bytes_done += entry->size;
		return 0;
	}

	AUTO(reader) struct reader reader = { .fd = -1 };
	int parent = cursor_parent(&transfer->source, entry);
	const char *name = cursor_name(&transfer->source, entry);

	if (parent < 0 || (transfer->spec->is_live ? reader_open_pinned : reader_open)(
				  &reader, parent, name, &entry->stamp, entry->size) < 0)
		return cursor_read_failed(&transfer->source, entry, error);
	if (entry->is_indexable)
		entry->is_indexable = lease_take(reader.fd);
	if (transfer->spec->copy)
		return copy_file(transfer, entry, &reader, error);
	return hash_and_write(transfer, entry, &reader, -1, error);
}
