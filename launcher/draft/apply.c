#include "launcher/draft/apply.h"

#include <signal.h>
#include <string.h>
#include <sys/random.h>
#include <unistd.h>

#include "base/fd.h"
#include "base/path.h"
#include "launcher/draft/conflict.h"
#include "launcher/draft/recover.h"
#include "launcher/draft/stage.h"
#include "launcher/draft/step.h"

static const int interrupts[] = { SIGHUP, SIGINT, SIGQUIT, SIGTERM };

static void plan_mode(struct journal *journal, const char *path, const struct node *before,
		      const struct node *after)
{
	bool is_new = before->type != NODE_DIRECTORY;

	VEC_PUSH(&journal->modes,
		 (struct mode_step){ xstrdup(path), is_new, (is_new ? after : before)->mode,
				     after->mode });
}

/* The command may have made a directory writable for a moment, so apply has to as well. */
static void plan_opening(int workspace, const struct changes *changes, const char *path,
			 struct journal *journal)
{
	AUTO(string) char *parent = path_parent(path);
	AUTO(fd) int directory = fd_open(workspace, parent, O_PATH | O_DIRECTORY);
	struct stat status;

	if (directory < 0 || fstat(directory, &status) < 0 || status.st_uid != geteuid() ||
	    (status.st_mode & S_IRWXU) == S_IRWXU || changes_find(changes, parent))
		return;

	struct node node = node_of(&status);

	plan_mode(journal, parent, &node, &node);
}

static int compare_steps(const void *one, const void *other)
{
	const char *first = ((const struct mode_step *)one)->path;
	const char *second = ((const struct mode_step *)other)->path;
	int top_first = (strcmp(second, ".") == 0) - (strcmp(first, ".") == 0);

	return top_first ? top_first : path_compare(first, second);
}

static bool keeps_draft(const struct changes *changes)
{
	return changes->baselines.upper.holds_commits || changes->unselected > 0;
}

static void plan(const struct draft *draft, const struct changes *changes, struct journal *journal)
{
	const char *top = NULL;

	journal->lists_applied = journal->keeps_draft = keeps_draft(changes);
	journal->workspace_path = xstrdup(draft->workspace_path);
	VEC_EACH (change, &changes->list) {
		bool is_directory = change->after.type == NODE_DIRECTORY;
		bool stays = is_directory && change->before.type == NODE_DIRECTORY;

		if (journal->lists_applied)
			strings_add(&journal->applied, change->path);
		if (stays || (is_directory && (change->after.mode & S_IRWXU) != S_IRWXU))
			plan_mode(journal, change->path, &change->before, &change->after);
		if (stays || (top && path_within(change->path, top)))
			continue;
		top = change->path;
		plan_opening(draft->workspace, changes, top, journal);
		VEC_PUSH(&journal->swaps, (struct swap){
						  .path = xstrdup(top),
						  .has_old = change->before.type != NODE_ABSENT,
						  .has_new = change->after.type != NODE_ABSENT,
					  });
	}
	if (journal->modes.count > 0)
		qsort(journal->modes.items, journal->modes.count, sizeof(struct mode_step),
		      compare_steps);
}

static int check_interrupt(struct error *error)
{
	sigset_t pending;

	sigpending(&pending);
	for (size_t i = 0; i < ARRAY_SIZE(interrupts); i++)
		if (sigismember(&pending, interrupts[i]))
			return error_set(error, ERROR_IO, "interrupted by SIG%s",
					 sigabbrev_np(interrupts[i]));
	return 0;
}

/* Each directory keeps all of its owner's rights until the old versions are gone. */
static int set_modes(int workspace, const struct journal *journal, struct error *error)
{
	VEC_EACH (step, &journal->modes) {
		mode_t mode = journal->phase == JOURNAL_STAGING ? step->before : step->after;

		if (!step->is_new && step_set_mode(workspace, step, mode | S_IRWXU) < 0)
			return step_fault("set the mode of", step->path, error);
	}
	return 0;
}

static int stage_all(const struct draft *draft, const struct changes *changes,
		     struct journal *journal, struct error *error)
{
	VEC_EACH (swap, &journal->swaps)
		if (check_interrupt(error) < 0 ||
		    (swap->has_new && stage_swap(draft, changes, journal, swap, error) < 0))
			return -1;
	if (step_syncs_at_once(changes->list.count) && step_sync(draft->workspace, true) < 0)
		return step_fault("sync", ".", error);
	return check_interrupt(error);
}

/* The old version has a temporary name by now, so nobody else still edits it by path. */
static int recheck(int parent, const struct changes *changes, const struct journal *journal,
		   const struct swap *swap, struct error *error)
{
	const struct change *end = changes->list.items + changes->list.count;
	AUTO(string) char *temporary = journal_temporary_name(journal, swap);

	for (const struct change *change = changes_find(changes, swap->path);
	     change < end && path_within(change->path, swap->path); change++) {
		AUTO(string)
		char *path = path_join(temporary, path_below(change->path, swap->path));
		enum conflict conflict = conflict_recheck(parent, path, changes, change);

		if (!conflict)
			continue;
		if (conflict != CONFLICT_UNREADABLE)
			errno = ESTALE;
		return step_fault("read", change->path, error);
	}
	return 0;
}

static int swap_one(int workspace, const struct changes *changes, const struct journal *journal,
		    const struct swap *swap, struct error *error)
{
	AUTO(fd) int parent = step_open_parent(workspace, swap->path);

	if (parent >= 0 && step_swap(parent, journal, swap) == 0)
		return swap->has_old ? recheck(parent, changes, journal, swap, error) : 0;

	bool unsupported = errno == EINVAL || errno == EXDEV;

	step_fault("replace", swap->path, error);
	if (unsupported)
		error_hint(error,
			   "this file system can't exchange that; pipe \"pinwrap diff --merge\" "
			   "into \"git apply\"");
	return -1;
}

static int enter(const struct draft *draft, struct journal *journal, enum journal_phase phase,
		 struct error *error)
{
	journal->phase = phase;
	return journal_save(draft, journal, error);
}

static int transact(const struct draft *draft, const struct changes *changes,
		    struct journal *journal, struct error *error)
{
	if (getrandom(&journal->token, sizeof(journal->token), 0) < 0)
		return error_errno(error, ERROR_IO, "can't make up a temporary name");
	if (enter(draft, journal, JOURNAL_STAGING, error) < 0 ||
	    set_modes(draft->workspace, journal, error) < 0 ||
	    stage_all(draft, changes, journal, error) < 0 ||
	    enter(draft, journal, JOURNAL_SWAPPING, error) < 0)
		return -1;
	VEC_EACH (swap, &journal->swaps)
		if (swap_one(draft->workspace, changes, journal, swap, error) < 0)
			return -1;
	if (set_modes(draft->workspace, journal, error) < 0 ||
	    step_sync_all(draft->workspace, journal, error) < 0)
		return -1;
	return enter(draft, journal, JOURNAL_APPLIED, error);
}

/* Finishes or rolls back from the stored journal, exactly as after a crash. */
static int conclude(struct draft *draft, bool committed, struct strings *notices,
		    struct error *error)
{
	AUTO(recovery) struct recovery recovery = { 0 };
	int ended = recover_draft(draft, &recovery, error);

	recover_name_altered(&recovery, notices);
	if (!committed && recovery.direction != RECOVERY_FORWARD)
		return error_hint(
			error,
			ended == 0
				? "nothing was applied: the workspace is as before"
				: "the rollback is unfinished; the next pinwrap command tries again");
	if (ended < 0)
		recover_explain("all is applied, but the next pinwrap command has to tidy up:",
				error, notices);
	error_cleanup(error);
	return 0;
}

int apply_changes(struct draft *draft, struct changes *changes, struct strings *notices,
		  struct error *error)
{
	AUTO(journal) struct journal journal = { 0 };
	sigset_t signals;

	/* Never unblocked: a pending signal would end the process before it reports the result. */
	sigemptyset(&signals);
	sigaddset(&signals, SIGXFSZ);
	for (size_t i = 0; i < ARRAY_SIZE(interrupts); i++) {
		struct sigaction action;

		if (sigaction(interrupts[i], NULL, &action) == 0 && action.sa_handler != SIG_IGN)
			sigaddset(&signals, interrupts[i]);
	}
	sigprocmask(SIG_BLOCK, &signals, NULL);
	plan(draft, changes, &journal);

	bool is_applied = transact(draft, changes, &journal, error) == 0;

	/* The journal goes last, so that the next command can tell of a crash at any step. */
	scratch_cleanup(&changes->copies);
	return conclude(draft, is_applied, notices, error);
}
