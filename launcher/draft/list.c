/* The part of draft.h that serves `list`. */
#include "base/fd.h"
#include "base/user.h"
#include "launcher/draft/store.h"

static void add_entry(struct draft_listing *listing, const char *name)
{
	AUTO(error) struct error ignored = { 0 };
	AUTO(draft) struct draft *draft = store_name(name, &ignored);

	if (!draft || store_find(draft, &ignored) <= 0)
		return;
	store_read_record(draft, &ignored);
	VEC_PUSH(&listing->entries, (struct draft_entry){
					    .name = xstrdup(name),
					    .workspace = STEAL(draft->workspace_path),
					    .busy = store_is_busy(draft),
				    });
}

int draft_list(struct draft_listing *listing, struct error *error)
{
	AUTO(fd) int shelf = user_state_find("drafts");
	AUTO(strings) struct strings names = { 0 };

	if (shelf >= 0 && fd_list(shelf, &names) < 0)
		return error_errno(error, ERROR_IO, "can't list the drafts");
	VEC_EACH (name, &names)
		add_entry(listing, *name);
	return 0;
}

void draft_listing_cleanup(struct draft_listing *listing)
{
	VEC_EACH (entry, &listing->entries) {
		free(entry->name);
		free(entry->workspace);
	}
	free(listing->entries.items);
}
