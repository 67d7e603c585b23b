#include "launcher/draft/recover.h"

#include "base/fd.h"
#include "base/path.h"
#include "launcher/draft/changes.h"
#include "launcher/draft/lock.h"
#include "launcher/draft/step.h"
#include "launcher/tree/remove.h"

/* Where someone else has set a mode or moved the directory meanwhile, that stands. */
static int set_mode(int workspace, const struct mode_step *step, mode_t mode, struct error *error)
{
	if (step_set_mode(workspace, step, mode) < 0 && !step_errno_is_conflict())
		return step_fault("set the mode of", step->path, error);
	return 0;
}

static int open_directories(int workspace, const struct journal *journal, struct error *error)
{
	bool applied = journal->phase == JOURNAL_APPLIED;

	VEC_EACH (step, &journal->modes)
		if ((applied || !step->is_new) &&
		    set_mode(workspace, step, (applied ? step->after : step->before) | S_IRWXU,
			     error) < 0)
			return -1;
	return 0;
}

static int close_directories(int workspace, const struct journal *journal, struct error *error)
{
	bool applied = journal->phase == JOURNAL_APPLIED;

	for (size_t i = journal->modes.count; i-- > 0;) {
		const struct mode_step *step = &journal->modes.items[i];

		if ((applied || !step->is_new) &&
		    set_mode(workspace, step, applied ? step->after : step->before, error) < 0)
			return -1;
	}
	return 0;
}

static int report_stuck(const struct journal *journal, const struct swap *swap, struct error *error)
{
	int number = errno;
	AUTO(string) char *path = path_join(journal->workspace_path, swap->path);
	AUTO(string) char *parent = path_parent(path);
	AUTO(string) char *temporary = journal_temporary_name(journal, swap);
	AUTO(string)
	char *kept = swap->has_old ? xasprintf("both versions are kept, one of them as %s/%s",
					       parent, temporary)
				   : xstrdup("it is kept");

	errno = number;
	if (step_errno_is_conflict())
		error_set(error, ERROR_DRAFT_CONFLICT,
			  "can't roll back %s, as it or its directory has changed since; %s", path,
			  kept);
	else
		error_errno(error, ERROR_IO, "can't roll back %s (%s)", path, kept);
	return error_path(error, path);
}

static int end_swap(int workspace, const struct journal *journal, const struct swap *swap,
		    struct recovery *recovery, struct error *error)
{
	AUTO(fd) int parent = step_open_parent(workspace, swap->path);
	AUTO(string) char *temporary = journal_temporary_name(journal, swap);

	if (journal->phase == JOURNAL_SWAPPING) {
		int stays = parent < 0 ? -1 : step_unswap(parent, journal, swap);

		if (stays < 0)
			return report_stuck(journal, swap, error);
		if (stays)
			strings_take(&recovery->altered,
				     path_join(journal->workspace_path, swap->path));
	}
	if (parent < 0)
		return step_errno_is_conflict() ? 0 : step_fault("reach", swap->path, error);
	return tree_remove(parent, temporary, error);
}

static int end_in_workspace(const struct journal *journal, struct recovery *recovery,
			    struct error *error)
{
	AUTO(fd) int workspace = fd_open(AT_FDCWD, journal->workspace_path, O_PATH | O_DIRECTORY);
	int result = 0;

	if (workspace < 0)
		return error_errno(error, ERROR_IO, "can't open %s", journal->workspace_path);
	if (open_directories(workspace, journal, error) < 0)
		return -1;
	VEC_EACH (swap, &journal->swaps)
		result |= end_swap(workspace, journal, swap, recovery, error);
	result |= step_sync_all(workspace, journal, error);
	return result | close_directories(workspace, journal, error);
}

static int end_draft(struct draft *draft, const struct journal *journal, struct error *error)
{
	if (journal->phase != JOURNAL_APPLIED || draft->directory < 0)
		return journal_remove(draft, error);
	if (!journal->keeps_draft) {
		int lock = journal_lock_orphans(false);
		int result = store_remove(draft, error) < 0 ? -1 : journal_remove(draft, error);

		fd_cleanup(&lock);
		return result;
	}
	if (!draft->workspace_path)
		draft->workspace_path = xstrdup(journal->workspace_path);
	if ((draft->upper < 0 && store_open_layers(draft, error) < 0) ||
	    changes_adopt(draft, journal->lists_applied ? ADOPT_LISTED : ADOPT_ALL,
			  &journal->applied, error) < 0)
		return -1;
	return journal_remove(draft, error);
}

int recover_draft(struct draft *draft, struct recovery *recovery, struct error *error)
{
	AUTO(journal) struct journal journal = { 0 };
	int found = journal_load(draft, &journal, error);

	if (found <= 0)
		return found;
	recovery->direction = journal.phase == JOURNAL_APPLIED ? RECOVERY_FORWARD : RECOVERY_BACK;
	return end_in_workspace(&journal, recovery, error) < 0 ? -1
							       : end_draft(draft, &journal, error);
}

void recovery_cleanup(struct recovery *recovery)
{
	strings_cleanup(&recovery->altered);
}

void recover_name_altered(const struct recovery *recovery, struct strings *notices)
{
	VEC_EACH (path, &recovery->altered)
		strings_take(notices, xasprintf("not rolled back, as it or its old version was "
						"changed or removed since: %s",
						*path));
}

static const char *outcome_text(const struct recovery *recovery)
{
	if (recovery->direction == RECOVERY_FORWARD)
		return "finished: the workspace has all of its changes";
	return recovery->altered.count ? "rolled back in part"
				       : "rolled back: the workspace is as before";
}

void recover_explain(const char *headline, const struct error *error, struct strings *notices)
{
	strings_add(notices, headline);
	VEC_EACH (fault, &error->faults)
		strings_take(notices,
			     xasprintf("%s [%s]", fault->message, error_code_name(fault->code)));
}

static void recover_named(const char *name, struct strings *notices)
{
	AUTO(error) struct error error = { 0 };
	AUTO(store) struct draft *draft = store_name(name, &error);
	AUTO(recovery) struct recovery recovery = { 0 };
	int found = draft ? lock_acquire(draft, false, &error) : -1;
	AUTO(fd) int lock = found == 0 ? journal_lock_orphans(true) : -1;

	/* If either is locked, the apply is still at work. */
	if (found < 0 || (found == 0 && lock < 0))
		return;
	if (recover_draft(draft, &recovery, &error) < 0) {
		AUTO(string)
		char *headline = xasprintf(
			"an interrupted apply of draft %s can't be %s; mend this, or give it up with "
			"\"pinwrap discard %s\":",
			name, recovery.direction == RECOVERY_BACK ? "rolled back" : "finished",
			name);

		recover_explain(headline, &error, notices);
	} else if (recovery.direction != RECOVERY_NONE) {
		strings_take(notices, xasprintf("an interrupted apply of draft %s was %s", name,
						outcome_text(&recovery)));
	}
	recover_name_altered(&recovery, notices);
}

void recover_all(struct strings *notices)
{
	AUTO(strings) struct strings names = { 0 };

	journal_names(&names);
	VEC_EACH (name, &names)
		recover_named(*name, notices);
}
