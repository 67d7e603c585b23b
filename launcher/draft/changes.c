#include "launcher/draft/changes.h"

#include <string.h>

#include "base/fd.h"
#include "base/path.h"
#include "launcher/draft/bases.h"
#include "launcher/draft/hashes.h"
#include "launcher/draft/record.h"
#include "launcher/tree/fault.h"
#include <stdio.h>
#include <unistd.h>

static const char next_copy[] = "next";

static int refuse_unreadable(const struct draft *draft, const char *path, struct error *error)
{
	return error_errno(error, ERROR_IO, "can't read %s/%s", draft->upper_path, path);
}

int changes_hash_after(const struct draft *draft, struct change *change, struct error *error)
{
	change->after.hash = (struct hash_hex){ "" };
	return node_hash(draft->upper, change->path, &change->after) < 0
		       ? refuse_unreadable(draft, change->path, error)
		       : 0;
}

int changes_open_copy(struct changes *changes, struct error *error)
{
	if (!changes->copies.path && scratch_create(&changes->copies, error) < 0)
		return -1;
	unlinkat(changes->copies.fd, next_copy, 0);

	int file = fd_create(changes->copies.fd, next_copy, O_WRONLY, 0600);

	return file < 0 ? fault_write(changes->copies.path, error) : file;
}

int changes_take_copy(const struct changes *changes, struct change *change, struct error *error)
{
	int copies = changes->copies.fd;
	struct node copy;

	if (node_read(copies, next_copy, &copy) < 0 ||
	    renameat(copies, next_copy, copies, copy.hash.text) < 0)
		return fault_write(changes->copies.path, error);
	change->after.size = copy.size;
	change->after.hash = copy.hash;
	change->is_copied = true;
	return 0;
}

int changes_write_after(const struct draft *draft, const struct changes *changes,
			const struct change *change, int out)
{
	return change->is_copied
		       ? node_copy(changes->copies.fd, change->after.hash.text, &change->after, out)
		       : node_copy(draft->upper, change->path, &change->after, out);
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
	/* One that is not read counts as changed, until a review reads it. */
	if ((node_alike(&entry->baseline, &entry->after) || node_alike(&entry->baseline, &plain)) &&
	    node_has_content(&plain) && !plain.hash.text[0] && plain.size <= NODE_LARGE) {
		changes->baselines.is_partial |= store_is_out_of_time(draft);
		if (!changes->baselines.is_partial &&
		    node_hash(draft->upper, entry->path, &entry->after) < 0 && !draft->is_shared)
			return refuse_unreadable(draft, entry->path, error);
		plain.hash = entry->after.hash;
	}
	if (node_same(&entry->baseline, &entry->after))
		return 0;
	if (plain.mode != entry->after.mode)
		omissions_add(&changes->left_out, entry->path,
			      "its setuid, setgid and sticky bits");
	if (!node_same(&entry->baseline, &plain))
		VEC_PUSH(&changes->list, (struct change){ .path = entry->path,
							  .entry = entry,
							  .before = entry->baseline,
							  .after = plain });
	return 0;
}

int changes_collect(const struct draft *draft, struct changes *changes, struct error *error)
{
	if (baselines_update(draft, &changes->baselines, error) < 0)
		return -1;

	const struct baseline_entry *repository = changes->baselines.entries.items;
	const char *special = NULL;
	size_t known = hashes_load(draft, &changes->baselines);

	VEC_EACH (path, &changes->baselines.upper.closed)
		omissions_add(&changes->left_out, *path, "unreadable while the draft is in use");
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
	hashes_save(draft, &changes->baselines, known);
	return 0;
}

/* The last change at or below the one at `index`. Each later one has its own in `last`. */
static size_t find_last_below(const struct changes *changes, size_t index, const size_t *last)
{
	const struct change *list = changes->list.items;
	size_t end = index;

	while (end + 1 < changes->list.count && path_within(list[end + 1].path, list[index].path))
		end = last[end + 1];
	return end;
}

void changes_narrow(struct changes *changes)
{
	size_t count = changes->list.count, kept = 0;
	size_t *last = xcalloc(count + 1, sizeof(*last));
	/* How many are selected from each index on. */
	size_t *selected = xcalloc(count + 1, sizeof(*selected));

	for (size_t i = count; i-- > 0;) {
		struct change *change = &changes->list.items[i];

		last[i] = find_last_below(changes, i, last);

		size_t below = last[i] - i,
		       selected_below = selected[i + 1] - selected[last[i] + 1];

		if (below > 0 && change->before.type != NODE_DIRECTORY)
			change->is_deselected = selected_below == 0;
		else if (change->after.type != NODE_DIRECTORY)
			change->is_deselected |= selected_below < below;
		selected[i] = selected[i + 1] + !change->is_deselected;
		changes->unselected +=
			change->is_deselected &&
			(changes_stands_alone(changes, change) || selected_below == below);
	}
	VEC_EACH (change, &changes->list)
		if (!change->is_deselected)
			changes->list.items[kept++] = *change;
	changes->list.count = kept;
	free(last);
	free(selected);
}

/* Call it for each change in turn. `*absent` spares a look at each file of a new directory. */
static bool workspace_agrees(const struct draft *draft, struct change *change, const char **absent)
{
	if (*absent && path_within(change->path, *absent))
		return change->after.type == NODE_ABSENT;
	if (node_stat(draft->workspace, change->path, &change->before) < 0)
		return false;
	*absent = change->before.type == NODE_ABSENT ? change->path : NULL;
	baselines_normalize(draft, &change->before);
	return node_alike(&change->before, &change->after) &&
	       node_hash(draft->workspace, change->path, &change->before) == 0 &&
	       node_hash(draft->upper, change->path, &change->after) == 0 &&
	       node_same(&change->before, &change->after);
}

/* Call it for each change in turn. `*next` only moves on. */
static bool is_listed(const struct strings *listed, const char *path, size_t *next)
{
	while (*next < listed->count && path_compare(listed->items[*next], path) < 0)
		++*next;
	return *next < listed->count && strcmp(listed->items[*next], path) == 0;
}

int changes_adopt(const struct draft *draft, enum adoption which, const struct strings *listed,
		  struct error *error)
{
	AUTO(changes) struct changes changes = { 0 };
	const char *absent = NULL;
	bool adopted = false;
	size_t next = 0;

	if (changes_collect(draft, &changes, error) < 0)
		return -1;
	VEC_EACH (change, &changes.list) {
		if ((which == ADOPT_AGREED && !workspace_agrees(draft, change, &absent)) ||
		    (which == ADOPT_LISTED && !is_listed(listed, change->path, &next)))
			continue;
		if (changes_hash_after(draft, change, error) < 0)
			return -1;
		bases_keep(draft, draft->upper, change->path, &change->after);
		change->entry->baseline = change->after;
		change->entry->after.hash = change->after.hash;
		change->entry->unsure = false;
		adopted = true;
	}
	if (!adopted)
		return 0;
	hashes_save(draft, &changes.baselines, 0);
	return baselines_save(draft, &changes.baselines, error);
}

void changes_cleanup(struct changes *changes)
{
	free(changes->list.items);
	scratch_cleanup(&changes->copies);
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

bool changes_is_directory(const struct change *change)
{
	return (change->after.type == NODE_ABSENT ? change->before : change->after).type ==
	       NODE_DIRECTORY;
}

struct draft_summary changes_count(const struct changes *changes)
{
	struct draft_summary summary = { .holds_commits = changes->baselines.upper.holds_commits,
					 .is_unknown = changes->baselines.is_partial };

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
