#include "launcher/draft/draft.h"

#include <string.h>
#include <unistd.h>

#include "base/fd.h"
#include "base/path.h"
#include "base/text.h"
#include "base/user.h"
#include "launcher/draft/changes.h"
#include "launcher/draft/journal.h"
#include "launcher/draft/lock.h"
#include "launcher/draft/recover.h"
#include "launcher/draft/running.h"

static int check_place(const struct draft *draft, const char *workspace_path, struct error *error)
{
	if (!path_within(draft->path, workspace_path) && !path_within(workspace_path, draft->path))
		return 0;
	error_set(error, ERROR_DRAFT_REFUSED,
		  "the draft's own directory, %s, overlaps the workspace", draft->path);
	error_path(error, draft->path);
	return error_hint(error, "set XDG_STATE_HOME to a directory outside %s", workspace_path);
}

/* Returns 1, or 0 for a draft that has no record yet. */
static int check_record(struct draft *draft, const char *workspace_path, struct error *error)
{
	int found = store_read_record(draft, error);

	if (found < 0 || journal_check_none(draft, error) < 0)
		return -1;
	if (found == 0 || strcmp(draft->workspace_path, workspace_path) == 0)
		return found;

	AUTO(string) char *quoted = text_quote(draft->workspace_path);

	error_set(error, ERROR_DRAFT_REFUSED, "draft %s belongs to another workspace, %s",
		  draft->name, draft->workspace_path);
	error_path(error, draft->workspace_path);
	return error_hint(error, "choose another name, or go on with it by adding -w %s", quoted);
}

static int create(struct draft *draft, const char *workspace_path, struct error *error)
{
	/* Only an empty one goes: without a record, nothing says whose changes it holds. */
	if (unlinkat(draft->directory, "upper", AT_REMOVEDIR) < 0 && errno != ENOENT)
		return store_damaged(draft, "record", error);
	draft->unused = true;
	draft->workspace_path = xstrdup(workspace_path);
	if (upper_check_marks(draft, error) < 0)
		return -1;
	if (mkdirat(draft->directory, "upper", 0700) < 0 ||
	    (mkdirat(draft->directory, "work", 0700) < 0 && errno != EEXIST))
		return store_write_failed(draft, error);
	return store_write_record(draft, error);
}

static int prepare(const struct draft *draft, struct error *error)
{
	struct stat top;

	/* This also records the baselines of a run that was killed. */
	if ((!draft->unused && changes_adopt(draft, ADOPT_AGREED, error) < 0) ||
	    upper_restore_modes(draft, error) < 0)
		return -1;
	/* The overlay's top takes its mode from the upper directory. */
	if (fstat(draft->workspace, &top) < 0 ||
	    fchmodat(draft->directory, "upper",
		     (top.st_mode & ALLPERMS) | (draft->is_on_frozen ? S_IWUSR : 0), 0) < 0)
		return error_errno(error, ERROR_IO, "can't set the mode of %s", draft->upper_path);
	return 0;
}

int draft_open(const char *name, int workspace, const char *workspace_path, struct draft **draft,
	       struct error *error)
{
	AUTO(draft) struct draft *opened = store_name(name, error);

	if (!opened || check_place(opened, workspace_path, error) < 0 ||
	    lock_acquire(opened, true, error) < 0)
		return -1;

	int found = check_record(opened, workspace_path, error);

	if (found < 0 || (found == 0 && create(opened, workspace_path, error) < 0))
		return -1;
	opened->workspace = fd_duplicate(workspace);
	if (store_open_layers(opened, error) < 0 || prepare(opened, error) < 0)
		return -1;
	opened->host_changes = host_changes_begin(workspace);
	*draft = STEAL(opened);
	return 0;
}

int draft_peek(const char *name, const char *workspace_path, struct draft **draft,
	       struct error *error)
{
	AUTO(draft) struct draft *opened = store_name(name, error);

	if (!opened || check_place(opened, workspace_path, error) < 0)
		return -1;

	int found = store_find(opened, error);

	if (found < 0 || (found > 0 && check_record(opened, workspace_path, error) < 0))
		return -1;
	*draft = STEAL(opened);
	return 0;
}

int draft_check_idle(const struct draft *draft, struct error *error)
{
	return draft->directory >= 0 && lock_is_busy(draft) ? lock_refuse_busy(draft, error) : 0;
}

const char *draft_upper_path(const struct draft *draft)
{
	return draft->upper_path;
}

const char *draft_work_path(const struct draft *draft)
{
	return draft->work_path;
}

int draft_attach(struct draft *draft, pid_t init, struct error *error)
{
	if (running_mark(draft, host_changes_start_time(draft->host_changes), init, error) < 0)
		return -1;
	draft->unused = false;
	host_changes_wait_for_tick(draft->host_changes);
	return 0;
}

int draft_finish(struct draft *draft, struct draft_summary *summary, struct error *error)
{
	AUTO(changes) struct changes changes = { 0 };

	draft->unused = false;
	if (changes_collect(draft, &changes, error) < 0)
		return -1;
	*summary = changes_count(&changes);
	return 0;
}

void draft_close(struct draft *draft)
{
	store_close(draft);
}

int draft_discard(const char *name, struct strings *notices, struct error *error)
{
	AUTO(draft) struct draft *draft = store_name(name, error);
	AUTO(error) struct error unfinished = { 0 };
	int found = draft ? lock_acquire(draft, false, error) : -1;

	if (found < 0)
		return -1;
	if (journal_check_none(draft, &unfinished) < 0) {
		if (journal_remove(draft, error) < 0)
			return -1;
		strings_take(notices,
			     xasprintf("gave up the unfinished apply of draft %s; the files "
				       "named above stay as they are",
				       name));
	} else if (found == 0) {
		return store_missing(draft, error);
	}
	return found ? store_remove(draft, error) : 0;
}

void draft_recover(struct strings *notices)
{
	store_sweep();
	recover_all(notices);
}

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
					    .busy = lock_is_busy(draft),
				    });
}

int draft_list(struct draft_listing *listing, struct error *error)
{
	AUTO(fd) int parent = user_state_find("drafts");
	AUTO(strings) struct strings names = { 0 };

	if (parent >= 0 && fd_list(parent, &names) < 0)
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
