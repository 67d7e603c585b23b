#include "launcher/draft/changes.h"

#include <string.h>

#include "base/fd.h"
#include "base/path.h"
#include "launcher/draft/record.h"

int changes_hash_after(const struct draft *draft, const char *path, struct node *after,
		       struct error *error)
{
	if (node_hash(draft->upper, path, after) < 0)
		return error_errno(error, ERROR_IO, "can't read %s/%s", draft->upper_path, path);
	return 0;
}

/* Whether a deleted directory has a .git of the workspace's below it. `*next` only moves on. */
static bool holds_repository(const struct baselines *baselines, const struct baseline_entry *entry,
			     const struct baseline_entry **next)
{
	const struct baseline_entry *end = baselines->entries.items + baselines->entries.count;

	if (entry->baseline.type != NODE_DIRECTORY || entry->after.type != NODE_ABSENT)
		return false;
	if (*next < entry)
		*next = entry;
	while (*next < end &&
	       !(upper_is_git(path_name((*next)->path)) && (*next)->baseline.type != NODE_ABSENT))
		(*next)++;
	return *next < end && path_within((*next)->path, entry->path);
}

static int collect_entry(const struct draft *draft, struct changes *changes,
			 struct baseline_entry *entry, struct error *error)
{
	struct node plain = entry->after;

	plain.mode &= plain.type == NODE_FILE ? ACCESSPERMS : ALLPERMS;
	if (node_alike(&entry->baseline, &entry->after) || node_alike(&entry->baseline, &plain)) {
		if (changes_hash_after(draft, entry->path, &entry->after, error) < 0)
			return -1;
		plain.hash = entry->after.hash;
	}
	if (node_same(&entry->baseline, &entry->after))
		return 0;
	if (plain.mode != entry->after.mode)
		omissions_add(&changes->left_out, entry->path,
			      "its setuid, setgid and sticky bits");
	if (!node_same(&entry->baseline, &plain))
		VEC_PUSH(&changes->list, (struct change){ entry->path, entry, entry->baseline,
							  plain, CONFLICT_NONE });
	return 0;
}

int changes_collect(const struct draft *draft, struct changes *changes, struct error *error)
{
	if (baselines_update(draft, &changes->baselines, error) < 0)
		return -1;

	const struct baseline_entry *repository = changes->baselines.entries.items;
	const char *special = NULL;

	VEC_EACH (entry, &changes->baselines.entries) {
		if (special && path_within(entry->path, special))
			continue;
		if (upper_is_git(path_name(entry->path))) {
			if (entry->baseline.type != NODE_ABSENT || entry->after.type != NODE_ABSENT)
				omissions_add(&changes->left_out, entry->path, "git's own files");
		} else if (entry->after.type == NODE_SPECIAL) {
			omissions_add(&changes->left_out, entry->path, "a special file");
			special = entry->path;
		} else if (holds_repository(&changes->baselines, entry, &repository)) {
			omissions_add(&changes->left_out, entry->path,
				      "its removal, since a .git is below it");
		} else if (collect_entry(draft, changes, entry, error) < 0) {
			return -1;
		}
	}
	return 0;
}

static bool workspace_agrees(const struct draft *draft, struct change *change)
{
	if (node_stat(draft->workspace, change->path, &change->before) < 0)
		return false;
	baselines_normalize(draft, &change->before);
	return node_alike(&change->before, &change->after) &&
	       node_hash(draft->workspace, change->path, &change->before) == 0 &&
	       node_hash(draft->upper, change->path, &change->after) == 0 &&
	       node_same(&change->before, &change->after);
}

int changes_adopt(const struct draft *draft, enum adoption which, struct error *error)
{
	AUTO(changes) struct changes changes = { 0 };
	bool adopted = false;

	if (changes_collect(draft, &changes, error) < 0)
		return -1;
	VEC_EACH (change, &changes.list) {
		if (which == ADOPT_AGREED && !workspace_agrees(draft, change))
			continue;
		if (changes_hash_after(draft, change->path, &change->after, error) < 0)
			return -1;
		change->entry->baseline = change->after;
		change->entry->unsure = false;
		adopted = true;
	}
	return adopted ? baselines_save(draft, &changes.baselines, error) : 0;
}

void changes_cleanup(struct changes *changes)
{
	free(changes->list.items);
	omissions_cleanup(&changes->left_out);
	baselines_cleanup(&changes->baselines);
}

static int compare_to_change(const void *path, const void *change)
{
	return path_compare(path, ((const struct change *)change)->path);
}

const struct change *changes_find(const struct changes *changes, const char *path)
{
	return changes->list.count == 0 ? NULL
					: bsearch(path, changes->list.items, changes->list.count,
						  sizeof(struct change), compare_to_change);
}

char changes_status(const struct change *change)
{
	if (change->before.type == change->after.type)
		return 'M';
	if (change->before.type == NODE_ABSENT)
		return 'A';
	return change->after.type == NODE_ABSENT ? 'D' : 'T';
}

bool changes_stands_alone(const struct changes *changes, const struct change *change)
{
	const struct change *next = change + 1;

	return !strchr("AD", changes_status(change)) ||
	       next == changes->list.items + changes->list.count ||
	       !path_within(next->path, change->path);
}

struct draft_summary changes_count(const struct changes *changes)
{
	struct draft_summary summary = { .holds_commits = changes->baselines.upper.holds_commits };

	VEC_EACH (change, &changes->list) {
		char status = changes_status(change);

		if (!changes_stands_alone(changes, change))
			continue;
		summary.added += status == 'A';
		summary.deleted += status == 'D';
		summary.modified += status == 'M' || status == 'T';
	}
	return summary;
}

char *changes_digest(const struct changes *changes)
{
	AUTO(buffer) struct buffer content = { 0 };

	record_add(&content, "pinwrap-changes 1 ");
	VEC_EACH (change, &changes->list) {
		node_format(&change->before, &content);
		node_format(&change->after, &content);
		record_add(&content, "%s", change->path);
	}

	struct hash hash = hash_bytes(content.data, content.length);

	return xasprintf(CHANGES_DIGEST_PREFIX "%s", hash_hex(&hash).text);
}
