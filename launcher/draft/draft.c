#include "launcher/draft/draft.h"

#include <string.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/fd.h"
#include "base/path.h"
#include "base/text.h"
#include "base/user.h"
#include "launcher/draft/changes.h"
#include "launcher/draft/clone.h"
#include "launcher/draft/copy-ups.h"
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
	if (mkdirat(draft->directory, "upper", 0700) < 0)
		return store_write_failed(draft, error);
	draft->format = DRAFT_FORMAT;
	return store_write_record(draft, error);
}

static int prepare(struct draft *draft, bool is_empty, struct error *error)
{
	struct stat top;

	/* This also records the baselines of a run that was killed. */
	if ((!is_empty && changes_adopt(draft, ADOPT_AGREED, NULL, error) < 0) ||
	    upper_restore_modes(draft, error) < 0)
		return -1;
	/* An earlier release would overlook the layers that this run may add. */
	if (draft->format < DRAFT_FORMAT && store_write_record(draft, error) < 0)
		return -1;
	draft->format = DRAFT_FORMAT;
	/* The overlay's top takes its mode from the upper directory. */
	if (fstat(draft->workspace, &top) < 0 ||
	    fchmodat(draft->directory, "upper",
		     (top.st_mode & ALLPERMS) | (draft->is_on_frozen ? S_IWUSR : 0), 0) < 0)
		return error_errno(error, ERROR_IO, "can't set the mode of %s", draft->upper_path);
	return 0;
}

static int check_exists(struct draft *draft, int found, const char *workspace_path,
			struct error *error)
{
	if (found > 0)
		found = check_record(draft, workspace_path, error);
	return found == 0 ? store_missing(draft, error) : found;
}

static int open_view(struct draft *draft, const struct draft_request *request, struct error *error)
{
	if (check_exists(draft, lock_share(draft, error), request->workspace_path, error) < 0)
		return -1;
	draft->workspace = fd_duplicate(request->workspace);
	if (store_open_layers(draft, error) < 0)
		return -1;
	if (!upper_is_opened_up(draft) || !lock_borrow(draft))
		return 0;

	int result = upper_restore_modes(draft, error);

	lock_give_back(draft);
	return result;
}

static int refuse_existing(const struct draft *draft, struct error *error)
{
	error_set(error, ERROR_DESTINATION_EXISTS, "draft %s exists, and --from starts a new one",
		  draft->name);
	return error_hint(error, "leave out --from to go on with it, or discard it first");
}

/* With `is_planned`, only checks. */
static int copy_from(struct draft *draft, const struct draft_request *request, bool is_planned,
		     struct error *error)
{
	AUTO(store) struct draft *origin = store_name(request->from, error);
	int exists = origin ? store_find(draft, error) : -1;

	if (exists != 0)
		return exists < 0 ? -1 : refuse_existing(draft, error);
	if (check_exists(origin,
			 is_planned ? store_find(origin, error) : lock_for_reading(origin, error),
			 request->workspace_path, error) < 0)
		return -1;
	if (is_planned)
		return 0;

	int made = clone_draft(origin, draft, error);

	return made == 0 ? refuse_existing(draft, error) : made;
}

static int open_for_changes(struct draft *draft, const struct draft_request *request,
			    struct error *error)
{
	if ((request->from && copy_from(draft, request, false, error) < 0) ||
	    lock_acquire(draft, true, error) < 0)
		return -1;
	draft->unused = request->from != NULL;
	draft->is_for_run = true;

	int found = check_record(draft, request->workspace_path, error);

	if (found < 0 || (found == 0 && create(draft, request->workspace_path, error) < 0))
		return -1;
	draft->workspace = fd_duplicate(request->workspace);
	if (store_open_layers(draft, error) < 0 || prepare(draft, found == 0, error) < 0)
		return -1;
	draft->host_changes = host_changes_begin(request->workspace);
	return 0;
}

static struct draft *name_draft(const struct draft_request *request, struct error *error)
{
	AUTO(draft) struct draft *draft = store_name(request->name, error);

	if (!draft || check_place(draft, request->workspace_path, error) < 0)
		return NULL;
	if (!request->from || !request->is_view)
		return STEAL(draft);
	error_set(error, ERROR_POLICY_CONFLICT,
		  "--from starts a draft, but this workspace's mode only views one");
	error_hint(error, "to view %s, give it to --draft", request->from);
	return NULL;
}

int draft_open(const struct draft_request *request, struct draft **draft, struct error *error)
{
	AUTO(draft) struct draft *opened = name_draft(request, error);

	if (!opened ||
	    (request->is_view ? open_view : open_for_changes)(opened, request, error) < 0)
		return -1;
	*draft = STEAL(opened);
	return 0;
}

int draft_peek(const struct draft_request *request, struct draft **draft, struct error *error)
{
	AUTO(draft) struct draft *opened = name_draft(request, error);

	if (!opened || (request->from && copy_from(opened, request, true, error) < 0))
		return -1;

	int found = store_find(opened, error);

	if (request->is_view)
		found = check_exists(opened, found, request->workspace_path, error);
	else if (found > 0)
		found = check_record(opened, request->workspace_path, error);
	if (found < 0)
		return -1;
	opened->is_shared = request->is_view;
	*draft = STEAL(opened);
	return 0;
}

int draft_check_idle(const struct draft *draft, struct error *error)
{
	return draft->directory >= 0 && !draft->is_shared && lock_is_busy(draft)
		       ? lock_refuse_busy(draft, error)
		       : 0;
}

bool draft_is_changing(const struct draft *draft)
{
	return draft->is_shared && running_is_alive(draft, false);
}

char *draft_layers_path(const struct draft *draft, bool of_repository)
{
	return path_join(draft->path, of_repository ? STORE_REPOSITORY : ".");
}

int draft_attach(struct draft *draft, pid_t init, struct error *error)
{
	if (draft->is_shared)
		return 0;
	if (running_mark(draft, host_changes_start_time(draft->host_changes), init, error) < 0)
		return -1;
	draft->unused = false;
	lock_admit_views(draft);
	draft->copy_ups = copy_ups_start(draft);
	host_changes_wait_for_tick(draft->host_changes);
	return 0;
}

int draft_finish(struct draft *draft, bool must_hurry, struct draft_summary *summary,
		 struct error *error)
{
	AUTO(changes) struct changes changes = { 0 };

	copy_ups_stop(STEAL(draft->copy_ups));
	draft->unused = false;
	draft->deadline = must_hurry ? clock_now() + SECOND : NEVER;
	if (changes_collect(draft, &changes, error) < 0)
		return -1;
	*summary = changes_count(&changes);
	return 0;
}

void draft_close(struct draft *draft)
{
	copy_ups_stop(STEAL(draft->copy_ups));
	store_close(draft);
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
