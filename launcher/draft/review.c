#include "launcher/draft/review.h"

#include <string.h>
#include <sys/sendfile.h>

#include "base/clock.h"
#include "base/fd.h"
#include "launcher/draft/conflict.h"
#include "launcher/draft/journal.h"
#include "launcher/draft/lock.h"
#include "launcher/draft/merge.h"
#include "launcher/draft/record.h"
#include "launcher/draft/undoing.h"

enum {
	MAX_GIB = 16
};

/* In a draft that is in use, a file that was written so lately may be written again. */
static const uint64_t settling_time = 10 * SECOND;

static int copy_unsettled(const struct draft *draft, struct changes *changes, struct change *change,
			  struct error *error)
{
	AUTO(fd) int file = fd_open_file(draft->upper, change->path);
	AUTO(fd) int copy = file < 0 ? -1 : changes_open_copy(changes, error);
	ssize_t count = 1;

	/* It is gone, or has become something else. */
	if (file < 0) {
		change->is_deselected = true;
		return 0;
	}
	for (size_t left = NODE_LARGE; copy >= 0 && count > 0 && left > 0; left -= (size_t)count)
		count = sendfile(copy, file, NULL, left);
	if (count < 0)
		return error_errno(error, ERROR_IO, "can't copy %s to compare it", change->path);
	return copy < 0 ? -1 : changes_take_copy(changes, change, error);
}

static int read_after(const struct draft *draft, struct changes *changes, struct change *change,
		      struct error *error)
{
	AUTO(error) struct error failure = { 0 };
	bool may_change = draft->is_shared && change->after.type == NODE_FILE &&
			  change->after.size < NODE_LARGE;
	struct timespec now;

	clock_gettime(CLOCK_REALTIME, &now);
	if (may_change && change->after.changed + settling_time > clock_nanoseconds(now))
		return copy_unsettled(draft, changes, change, error);
	if (changes_hash_after(draft, change, &failure) == 0)
		return 0;
	return may_change ? copy_unsettled(draft, changes, change, error)
			  : error_move(error, &failure);
}

static void read_before(const struct draft *draft, struct change *change)
{
	struct node *baseline = &change->entry->baseline;

	if (node_read(draft->workspace, change->path, &change->before) < 0)
		change->conflict = conflict_of_failed_read();
	else if (baseline->size > NODE_LARGE &&
		 strcmp(baseline->hash.text, node_identity(&change->before).text) == 0)
		baseline->hash = change->before.hash;
	baselines_normalize(draft, &change->before);
}

static void drop_void_changes(struct changes *changes)
{
	size_t kept = 0;

	VEC_EACH (change, &changes->list)
		if (!change->is_deselected &&
		    (change->is_merged || !node_same(&change->entry->baseline, &change->after)) &&
		    (change->conflict || !node_same(&change->before, &change->after)))
			changes->list.items[kept++] = *change;
	changes->list.count = kept;
}

/* Reads both sides, and drops each change that the workspace has by now. */
static int compare(const struct draft *draft, struct changes *changes, struct error *error)
{
	VEC_EACH (change, &changes->list) {
		if (read_after(draft, changes, change, error) < 0)
			return -1;
		read_before(draft, change);
	}
	drop_void_changes(changes);
	VEC_EACH (change, &changes->list)
		if (!change->conflict)
			change->conflict = conflict_find(draft->workspace, changes, change);
	undoing_mark(draft, changes);
	return 0;
}

static const char *find_excess(const struct changes *changes)
{
	unsigned long long left = (unsigned long long)MAX_GIB << 30;

	VEC_EACH (change, &changes->list) {
		if (change->after.size > left)
			return change->path;
		left -= change->after.size;
	}
	return NULL;
}

/* A sparse file costs the command nothing to make, and would take hours to hash. */
static int check_limits(const struct draft *draft, const struct changes *changes,
			struct error *error)
{
	const char *too_long = changes->baselines.upper.too_long;
	const char *excess = find_excess(changes);

	if (too_long)
		error_set(error, ERROR_LIMIT_EXCEEDED,
			  "draft %s has paths of more than %d bytes, below %.60s...", draft->name,
			  DRAFT_MAX_PATH, too_long);
	else if (excess)
		error_set(error, ERROR_LIMIT_EXCEEDED,
			  "the changed files of draft %s pass %d GiB with %s", draft->name, MAX_GIB,
			  excess);
	else
		return 0;
	error_path(error, too_long ? too_long : excess);
	return error_hint(error, "remove that in \"pinwrap run --draft %s\", or %s", draft->name,
			  too_long ? "discard the draft" : "leave it out with --exclude");
}

int review_open(const char *name, bool only_reads, struct draft **draft, struct error *error)
{
	*draft = store_name(name, error);
	if (!*draft)
		return -1;

	(*draft)->only_reads = only_reads;

	int found =
		only_reads ? lock_for_reading(*draft, error) : lock_acquire(*draft, false, error);

	if (found > 0)
		found = store_read_record(*draft, error);
	if (found <= 0)
		return found < 0 ? -1 : store_missing(*draft, error);
	return journal_check_none(*draft, error) < 0 ? -1 : store_open_layers(*draft, error);
}

int review_load(const struct draft *draft, const struct selection *selection, bool merges,
		struct changes *changes, struct error *error)
{
	if (changes_collect(draft, changes, error) < 0)
		return -1;
	if (draft->only_reads)
		lock_admit_views(draft);
	if (selection_narrow(selection, draft, changes, error) < 0 ||
	    check_limits(draft, changes, error) < 0 || compare(draft, changes, error) < 0 ||
	    (merges && merge_changes(draft, changes, error) < 0))
		return -1;
	drop_void_changes(changes);
	return 0;
}

int review_prepare_views(const struct draft *draft, struct changes *changes, struct error *error)
{
	if (changes_collect(draft, changes, error) < 0 ||
	    (!draft->is_shared && upper_restore_modes(draft, error) < 0))
		return -1;
	lock_admit_views(draft);
	return 0;
}
