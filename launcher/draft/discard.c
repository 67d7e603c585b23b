#include "launcher/draft/discard.h"

#include "launcher/draft/journal.h"
#include "launcher/draft/lock.h"
#include "launcher/draft/selection.h"

/* As if it were shared, so that nothing is written: the disk may be full. */
static bool read_changes(struct draft *draft, struct changes *changes)
{
	AUTO(error) struct error unreadable = { 0 };

	draft->is_shared = true;
	return store_read_record(draft, &unreadable) > 0 &&
	       store_open_layers(draft, &unreadable) == 0 &&
	       changes_collect(draft, changes, &unreadable) == 0;
}

int discard_draft(const char *name, struct discarded *discarded, struct error *error)
{
	AUTO(store) struct draft *draft = store_name(name, error);
	AUTO(error) struct error unfinished = { 0 };
	int found = draft ? lock_acquire(draft, false, error) : -1;

	if (found < 0)
		return -1;
	if (journal_check_none(draft, &unfinished) < 0) {
		if (journal_remove(draft, error) < 0)
			return -1;
		discarded->gave_up_apply = true;
	}
	if (found == 0)
		return discarded->gave_up_apply ? 0 : store_missing(draft, error);
	discarded->is_known = read_changes(draft, &discarded->changes);
	if (discarded->is_known)
		selection_mark_ignored(draft, &discarded->changes.baselines);
	if (store_remove(draft, error) < 0)
		return -1;
	discarded->existed = true;
	return 0;
}

void discarded_cleanup(struct discarded *discarded)
{
	changes_cleanup(&discarded->changes);
}
