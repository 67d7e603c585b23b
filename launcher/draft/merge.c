#include "launcher/draft/merge.h"

#include <string.h>
#include <unistd.h>

#include "base/fd.h"
#include "launcher/draft/bases.h"
#include "launcher/draft/repository.h"

/* merge-file exits with the number of conflicts, up to this. */
enum {
	MAX_OVERLAPS = 127
};

static bool is_file_on_both_sides(const struct change *change)
{
	return change->before.type == NODE_FILE && change->after.type == NODE_FILE &&
	       change->entry->baseline.type == NODE_FILE;
}

bool merge_could_help(const struct change *change)
{
	return change->conflict == CONFLICT_CHANGED && !change->entry->unsure &&
	       change->before.hash.text[0] && is_file_on_both_sides(change);
}

static bool has_same_content(const struct node *one, const struct node *other)
{
	return strcmp(one->hash.text, other->hash.text) == 0;
}

static int create(const struct repository *repository, const char *name)
{
	unlinkat(repository->scratch.fd, name, 0);
	return fd_create(repository->scratch.fd, name, O_WRONLY, 0600);
}

/* Returns why git can't be asked, or CONFLICT_NONE; or -1. */
static int write_sides(const struct draft *draft, const struct changes *changes,
		       const struct change *change, const struct repository *repository)
{
	const struct node *base = &change->entry->baseline;
	AUTO(fd) int ours = create(repository, "workspace");
	AUTO(fd) int theirs = create(repository, "draft");
	AUTO(fd) int common = create(repository, "base");

	if (base->size > BASES_MAX_SIZE || change->before.size > BASES_MAX_SIZE ||
	    change->after.size > BASES_MAX_SIZE)
		return CONFLICT_NOT_TEXT;
	if (ours < 0 || theirs < 0 || common < 0 ||
	    node_copy(draft->workspace, change->path, &change->before, ours) < 0 ||
	    changes_write_after(draft, changes, change, theirs) < 0)
		return errno == ESTALE ? CONFLICT_CHANGED : -1;
	if (!bases_is_text(repository->scratch.fd, "workspace") ||
	    !bases_is_text(repository->scratch.fd, "draft"))
		return CONFLICT_NOT_TEXT;
	if (bases_copy(draft, base, common) < 0)
		return errno == ENOENT ? CONFLICT_NO_BASE : -1;
	return CONFLICT_NONE;
}

static int merge_content(const struct draft *draft, struct changes *changes, struct change *change,
			 struct repository *repository, struct error *error)
{
	static const char *const words[] = { "merge-file", "--stdout", "workspace",
					     "base",       "draft",    NULL };

	if (!repository->program && repository_open(repository, draft->workspace_path, error) < 0)
		return -1;

	int obstacle = write_sides(draft, changes, change, repository);

	if (obstacle < 0)
		return error_errno(error, ERROR_IO, "can't copy %s to merge it", change->path);
	change->conflict = (enum conflict)obstacle;
	if (obstacle)
		return 0;

	AUTO(fd) int result = changes_open_copy(changes, error);
	struct tool_call call = { .words = words, .out = result, .highest_status = MAX_OVERLAPS };
	int overlaps = result < 0 ? -1 : repository_run(repository, call, error);

	change->conflict = overlaps > 0 ? CONFLICT_OVERLAP : CONFLICT_NONE;
	return overlaps < 0 ? -1 : changes_take_copy(changes, change, error);
}

/* The draft has changed only the mode. */
static int take_workspace_content(const struct draft *draft, struct changes *changes,
				  struct change *change, struct error *error)
{
	AUTO(fd) int copy = changes_open_copy(changes, error);

	if (copy < 0)
		return -1;
	if (node_copy(draft->workspace, change->path, &change->before, copy) < 0)
		return error_errno(error, ERROR_IO, "can't copy %s to merge it", change->path);
	return changes_take_copy(changes, change, error);
}

static int merge_one(const struct draft *draft, struct changes *changes, struct change *change,
		     struct repository *repository, struct error *error)
{
	const struct node *base = &change->entry->baseline;
	int result = 0;

	change->conflict = CONFLICT_NONE;
	if (has_same_content(&change->after, base))
		result = take_workspace_content(draft, changes, change, error);
	else if (!has_same_content(&change->before, base) &&
		 !has_same_content(&change->before, &change->after))
		result = merge_content(draft, changes, change, repository, error);
	change->is_merged = !change->conflict || change->conflict == CONFLICT_OVERLAP;

	/* Each bit is the draft's if it changed that, and else the workspace's. */
	mode_t changed = change->after.mode ^ base->mode;

	if (change->is_merged)
		change->after.mode = (change->after.mode & changed) |
				     (change->before.mode & ~changed & ACCESSPERMS);
	return result;
}

int merge_changes(const struct draft *draft, struct changes *changes, struct error *error)
{
	AUTO(repository) struct repository repository = { 0 };

	VEC_EACH (change, &changes->list) {
		if (change->entry->unsure && is_file_on_both_sides(change) &&
		    change->conflict != CONFLICT_UNREADABLE)
			change->conflict = CONFLICT_NO_BASE;
		else if (merge_could_help(change) &&
			 merge_one(draft, changes, change, &repository, error) < 0)
			return -1;
	}
	return 0;
}
