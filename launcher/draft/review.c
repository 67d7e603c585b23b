#include "launcher/draft/review.h"

#include "launcher/draft/conflict.h"
#include "launcher/draft/journal.h"
#include "launcher/draft/lock.h"
#include "launcher/draft/record.h"

enum {
	MAX_GIB = 16
};

/* Reads both sides, and drops each change that the workspace has by now. */
static int compare(const struct draft *draft, struct changes *changes, struct error *error)
{
	size_t kept = 0;

	VEC_EACH (change, &changes->list) {
		if (changes_hash_after(draft, change->path, &change->after, error) < 0)
			return -1;
		if (node_read(draft->workspace, change->path, &change->before) < 0)
			change->conflict = conflict_of_failed_read();
		baselines_normalize(draft, &change->before);
		if (change->conflict || !node_same(&change->before, &change->after))
			changes->list.items[kept++] = *change;
	}
	changes->list.count = kept;
	VEC_EACH (change, &changes->list)
		if (!change->conflict)
			change->conflict = conflict_find(draft->workspace, changes, change);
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
	return error_hint(error, "remove that in \"pinwrap run --draft %s\", or discard the draft",
			  draft->name);
}

int review_load(const char *name, struct draft **draft, struct changes *changes,
		struct error *error)
{
	*draft = store_name(name, error);

	int found = *draft ? lock_acquire(*draft, false, error) : -1;

	if (found > 0)
		found = store_read_record(*draft, error);
	if (found <= 0)
		return found < 0 ? -1 : store_missing(*draft, error);
	if (journal_check_none(*draft, error) < 0 || store_open_layers(*draft, error) < 0 ||
	    changes_collect(*draft, changes, error) < 0 || check_limits(*draft, changes, error) < 0)
		return -1;
	return compare(*draft, changes, error);
}
