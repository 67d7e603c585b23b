#include "launcher/draft/hashes.h"

#include <linux/magic.h>
#include <sys/vfs.h>

#include "base/clock.h"
#include "base/fd.h"
#include "launcher/draft/record.h"

static const char file[] = "hashes";

/* On tmpfs, a write through a mapping leaves the times alone. A run only counts the changes. */
static bool can_trust_times(const struct draft *draft)
{
	struct statfs system;

	return draft->is_for_run ||
	       (fstatfs(draft->upper, &system) == 0 && system.f_type != TMPFS_MAGIC);
}

size_t hashes_load(const struct draft *draft, struct baselines *baselines)
{
	AUTO(buffer) struct buffer content = { 0 };
	size_t count = 0;

	if (can_trust_times(draft))
		fd_read_file(draft->directory, file, SIZE_MAX, &content);
	for (const char *record = NULL; (record = record_next(&content, record));) {
		const char *text = record;
		struct node known;

		if (!record_take_number(&text, 10, &known.inode) ||
		    !record_take_number(&text, 10, &known.changed) ||
		    !node_take_hash(&text, &known.hash))
			continue;

		struct baseline_entry *entry = baselines_find(baselines, text);

		if (entry && entry->after.inode == known.inode &&
		    entry->after.changed == known.changed && node_has_content(&entry->after)) {
			entry->after.hash = known.hash;
			count++;
		}
	}
	return count;
}

void hashes_save(const struct draft *draft, const struct baselines *baselines, size_t loaded)
{
	AUTO(buffer) struct buffer content = { 0 };
	AUTO(error) struct error ignored = { 0 };
	size_t count = 0;

	/* A run starts on a new tick of the clock, but not in a new second. */
	VEC_EACH (entry, &baselines->entries) {
		if (!entry->after.hash.text[0] || entry->after.changed % SECOND == 0)
			continue;
		record_add(&content, "%llu %llu %s %s", entry->after.inode, entry->after.changed,
			   entry->after.hash.text, entry->path);
		count++;
	}
	if (count > loaded && !draft->is_shared)
		store_write(draft, draft->directory, file, &content, false, &ignored);
}
