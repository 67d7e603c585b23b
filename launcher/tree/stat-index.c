#include "launcher/tree/stat-index.h"

#include <string.h>

#include "base/clock.h"
#include "launcher/tree/lease.h"
#include "launcher/tree/manifest.h"

#define MAGIC "pinwrap-index 1"

enum {
	REPORT_EVERY = 1024
};

/* Records follow, in the manifest's order. */
struct header {
	struct hash checksum; /* of all that follows it */
	char magic[sizeof(MAGIC)];
	char digest[sizeof("tree-sha256:") + HASH_HEX_LENGTH]; /* empty if entries are missing */
};

/* Its path follows, with a NUL, so a stored one is not aligned. */
struct record {
	struct stamp stamp;
	uint64_t size;    /* of a file */
	struct hash hash; /* of a file */
};

static struct header *header_of(const struct stat_index *index)
{
	return (struct header *)index->bytes.data;
}

static struct hash checksum_of(const struct stat_index *index)
{
	return hash_bytes(index->bytes.data + sizeof(struct hash),
			  index->bytes.length - sizeof(struct hash));
}

static bool is_intact(const struct stat_index *index)
{
	if (index->bytes.length < sizeof(struct header))
		return false;

	struct hash checksum = checksum_of(index);

	return hash_equal(&checksum, &header_of(index)->checksum) &&
	       memcmp(header_of(index)->magic, MAGIC, sizeof(MAGIC)) == 0;
}

void stat_index_read(struct stat_index *index, int directory, const char *name, size_t limit)
{
	if (fd_read_file(directory, name, limit, &index->bytes) < 0 || !is_intact(index))
		stat_index_cleanup(index);
}

bool stat_index_equal(const struct stat_index *one, const struct stat_index *other)
{
	if (one->bytes.length == 0 || other->bytes.length == 0)
		return one->bytes.length == other->bytes.length;
	return hash_equal(&header_of(one)->checksum, &header_of(other)->checksum);
}

void stat_index_cleanup(struct stat_index *index)
{
	buffer_cleanup(&index->bytes);
	*index = (struct stat_index){ 0 };
}

/* Reads the record after `*passed` bytes of records, and passes it. Returns its path, or NULL. */
static const char *next_record(const struct stat_index *index, size_t *passed,
			       struct record *record)
{
	size_t start = sizeof(struct header) + *passed;

	if (start + sizeof(*record) >= index->bytes.length)
		return NULL;

	const char *path = index->bytes.data + start + sizeof(*record);

	memcpy(record, index->bytes.data + start, sizeof(*record));
	*passed += sizeof(*record) + strlen(path) + 1;
	return path;
}

static bool record_matches(const struct record *record, const struct stat *status)
{
	return stamp_matches(&record->stamp, status) &&
	       (!S_ISREG(status->st_mode) || record->size == (uint64_t)status->st_size);
}

/* No directory is read: one with the same stamp has the same names. */
int stat_index_digest(const struct stat_index *index, int top, struct observer *observer,
		      char **digest, struct error *error)
{
	struct progress progress = { .activity = "checking" };
	struct record record;
	struct stat status;
	size_t passed = 0;

	if (index->bytes.length == 0 || !header_of(index)->digest[0])
		return 0;
	for (const char *path; (path = next_record(index, &passed, &record));) {
		if (fstatat(top, progress.entries == 0 ? "" : path, &status,
			    AT_SYMLINK_NOFOLLOW | AT_EMPTY_PATH) < 0 ||
		    !record_matches(&record, &status))
			return 0;
		if (++progress.entries % REPORT_EVERY == 0 &&
		    observer_report(observer, progress, error) < 0)
			return -1;
	}
	*digest = xstrndup(header_of(index)->digest, sizeof(header_of(index)->digest));
	return 0;
}

/* Whether a change from now on would get another time, also where only seconds are kept. */
static bool is_past(const struct stamp *stamp)
{
	uint64_t resolution = stamp->changed % SECOND == 0 ? SECOND : 1;
	struct timespec now;

	clock_gettime(CLOCK_REALTIME_COARSE, &now);
	return clock_after(stamp->changed, resolution) <= clock_nanoseconds(now);
}

static bool is_local(struct stat_index_update *update, const struct walk *walk)
{
	if (walk->depth > 0 && walk->status.st_dev == update->device)
		return update->is_local;

	AUTO(fd)
	int pinned = walk->name[0] ? fd_open(walk->parent, walk->name, O_PATH | O_NOFOLLOW)
				   : fd_duplicate(walk->parent);
	struct stat status;

	update->device = walk->status.st_dev;
	update->is_local = pinned >= 0 && fstat(pinned, &status) == 0 &&
			   status.st_dev == update->device && lease_is_local(pinned);
	return update->is_local;
}

/* The walk and the records have one order, so the search only moves on. */
static bool find_record(struct stat_index_update *update, const char *wanted, struct record *record)
{
	for (size_t passed = update->passed;; update->passed = passed) {
		const char *path = next_record(update->old, &passed, record);
		int order = path ? manifest_compare(path, wanted) : 1;

		if (order >= 0)
			return order == 0;
	}
}

void stat_index_visit(struct stat_index_update *update, const struct walk *walk,
		      struct entry *entry)
{
	const struct stamp *stamp = VEC_PUSH(&update->stamps, stamp_of(&walk->status));
	struct record record;

	entry->is_indexable = is_local(update, walk) && is_past(stamp);
	entry->is_hashed = entry->is_indexable && S_ISREG(entry->mode) &&
			   find_record(update, walk->path, &record) &&
			   record_matches(&record, &walk->status);
	if (entry->is_hashed)
		entry->hash = record.hash;
}

static void add_record(struct stat_index *index, const struct entry *entry, struct stamp stamp)
{
	AUTO(string) char *path = entry_path(entry);
	struct record record = { .stamp = stamp, .size = entry->size };

	if (S_ISREG(entry->mode))
		record.hash = entry->hash;
	buffer_append(&index->bytes, &record, sizeof(record));
	buffer_append(&index->bytes, path, strlen(path) + 1);
}

void stat_index_build(struct stat_index *index, const struct stat_index_update *update,
		      const struct listing *listing, const char *digest)
{
	const struct stamp *stamp = update->stamps.items;
	bool is_whole = true;

	buffer_append(&index->bytes, &(struct header){ .magic = MAGIC }, sizeof(struct header));
	for (const struct entry *entry = listing->top; entry; entry = entry->next, stamp++) {
		is_whole &= entry->is_indexable;
		if (entry->is_indexable)
			add_record(index, entry, *stamp);
	}
	if (is_whole)
		snprintf(header_of(index)->digest, sizeof(header_of(index)->digest), "%s", digest);
	header_of(index)->checksum = checksum_of(index);
	if (index->bytes.length == sizeof(struct header))
		stat_index_cleanup(index);
}

void stat_index_update_cleanup(struct stat_index_update *update)
{
	free(update->stamps.items);
}
