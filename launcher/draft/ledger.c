#include "launcher/draft/ledger.h"

#include <string.h>

#include "base/path.h"
#include "launcher/draft/record.h"
#include "launcher/draft/running.h"
#include "launcher/tree/walk.h"

static const char file[] = "baselines";

/* New entries wait in `found`, so that the ledger stays sorted while it is searched. */
struct settling {
	const struct draft *draft;
	const struct survey *survey;
	struct ledger *ledger;
	VEC(struct ledger_entry) found;
};

static int compare_entries(const void *one, const void *other)
{
	return path_compare(((const struct ledger_entry *)one)->path,
			    ((const struct ledger_entry *)other)->path);
}

static int compare_to_entry(const void *path, const void *entry)
{
	return path_compare(path, ((const struct ledger_entry *)entry)->path);
}

static struct ledger_entry *find(const struct ledger *ledger, const char *path)
{
	return ledger->entries.count == 0
		       ? NULL
		       : bsearch(path, ledger->entries.items, ledger->entries.count,
				 sizeof(struct ledger_entry), compare_to_entry);
}

static int load(const struct draft *draft, struct ledger *ledger, struct error *error)
{
	AUTO(buffer) struct buffer content = { 0 };
	const char *previous = NULL;

	if (store_read(draft, file, &content, error) < 0)
		return -1;
	for (const char *record = NULL; (record = record_next(&content, record));) {
		struct ledger_entry entry = { .after = NODE_NOTHING };
		const char *text = record;

		if (!node_take(&text, &entry.baseline) || !record_take_flag(&text, &entry.unsure) ||
		    !record_take_flag(&text, &entry.covered) || !record_is_path(text) ||
		    (previous && path_compare(previous, text) >= 0))
			return store_damaged(draft, file, error);
		previous = text;
		entry.path = xstrdup(text);
		VEC_PUSH(&ledger->entries, entry);
	}
	return 0;
}

int ledger_save(const struct draft *draft, const struct ledger *ledger, struct error *error)
{
	AUTO(buffer) struct buffer content = { 0 };

	VEC_EACH (entry, &ledger->entries) {
		node_format(&entry->baseline, &content);
		record_add(&content, "%d %d %s", entry->unsure, entry->covered, entry->path);
	}
	return store_write(draft, draft->directory, file, &content, true, error);
}

/* Call it for each upper entry in turn. `*cover` is the outermost one that covers. */
static bool is_below_cover(const struct upper_entry *entry, const char **cover)
{
	if (*cover && path_within(entry->path, *cover))
		return true;
	*cover = entry->covers ? entry->path : NULL;
	return false;
}

/* Drops each path at which the workspace shows through again. */
static void prune(struct ledger *ledger)
{
	const struct upper_entry *upper = ledger->upper.entries.items;
	const char *cover = NULL;
	size_t passed = 0;
	size_t kept = 0;

	VEC_EACH (entry, &ledger->entries) {
		while (passed < ledger->upper.entries.count &&
		       path_compare(upper[passed].path, entry->path) <= 0)
			is_below_cover(&upper[passed++], &cover);
		if ((passed > 0 && strcmp(upper[passed - 1].path, entry->path) == 0) ||
		    (cover && path_within(entry->path, cover)))
			ledger->entries.items[kept++] = *entry;
		else
			free(entry->path);
	}
	ledger->dirty |= kept < ledger->entries.count;
	ledger->entries.count = kept;
}

static struct ledger_entry *add(struct settling *settling, const char *path)
{
	return VEC_PUSH(&settling->found, (struct ledger_entry){ .path = xstrdup(path),
								 .baseline = NODE_NOTHING,
								 .after = NODE_NOTHING });
}

static void observe(struct settling *settling, const char *path)
{
	struct ledger_entry *entry = add(settling, path);
	int workspace = settling->draft->workspace;

	/* In this order, so that a change during the read is seen too. */
	entry->unsure = node_read(workspace, path, &entry->baseline) < 0 ||
			survey_doubts(settling->survey, workspace, path);
}

/* What this can't read gets no entry, and then keeps its directory from being removed. */
static void observe_below(struct settling *settling, const char *top)
{
	AUTO(fd) int directory = fd_open(settling->draft->workspace, top, O_PATH | O_DIRECTORY);
	AUTO(walk) struct walk walk = walk_start(directory, "", top, WALK_ONE_MOUNT);
	AUTO(error) struct error ignored = { 0 };
	int more;

	while (directory >= 0 && (more = walk_next(&walk, &ignored)) != 0) {
		bool is_new = more > 0 && !walk.leaving;
		AUTO(string) char *path = is_new ? path_join(top, walk.path) : NULL;

		if (!path || strlen(path) > DRAFT_LONGEST_PATH)
			continue;

		const struct ledger_entry *known = find(settling->ledger, path);

		if (!known)
			observe(settling, path);
		if (walk.type == S_IFDIR && !upper_is_git(path_name(path)) &&
		    !(known && known->covered))
			walk_enter(&walk, &ignored);
	}
}

static void merge_found(struct settling *settling)
{
	struct ledger *ledger = settling->ledger;

	if (settling->found.count == 0)
		return;
	VEC_EACH (entry, &settling->found)
		VEC_PUSH(&ledger->entries, *entry);
	qsort(ledger->entries.items, ledger->entries.count, sizeof(struct ledger_entry),
	      compare_entries);
	settling->found.count = 0;
	ledger->dirty = true;
}

static void add_missing(struct settling *settling)
{
	const char *cover = NULL;

	VEC_EACH (entry, &settling->ledger->upper.entries)
		if (!is_below_cover(entry, &cover) && entry->covers)
			observe_below(settling, entry->path);
	merge_found(settling);
	cover = NULL;
	VEC_EACH (entry, &settling->ledger->upper.entries) {
		bool saw_nothing = is_below_cover(entry, &cover);

		if (find(settling->ledger, entry->path))
			continue;
		if (saw_nothing)
			add(settling, entry->path);
		else
			observe(settling, entry->path);
	}
	merge_found(settling);
}

static void attach_upper(const struct draft *draft, struct ledger *ledger)
{
	VEC_EACH (upper, &ledger->upper.entries) {
		struct ledger_entry *entry = find(ledger, upper->path);

		ledger->dirty |= entry->covered != upper->covers;
		entry->covered = upper->covers;
		entry->after = upper->node;
		/* Whatever the command saw, the draft agrees with the baseline from here on. */
		if (entry->unsure && node_alike(&entry->baseline, &entry->after) &&
		    node_hash(draft->upper, entry->path, &entry->after) == 0 &&
		    node_same(&entry->baseline, &entry->after)) {
			entry->unsure = false;
			ledger->dirty = true;
		}
	}
}

int ledger_settle(const struct draft *draft, struct ledger *ledger, struct error *error)
{
	struct timespec start;
	bool marked = running_find(draft, &start);
	AUTO(survey) struct survey *since = survey_since(start);
	struct settling settling = { .draft = draft,
				     .survey = draft->survey ? draft->survey : since,
				     .ledger = ledger };

	if (load(draft, ledger, error) < 0 || upper_scan(draft, &ledger->upper, error) < 0)
		return -1;
	prune(ledger);
	add_missing(&settling);
	free(settling.found.items);
	attach_upper(draft, ledger);
	if (ledger->dirty && ledger_save(draft, ledger, error) < 0)
		return -1;
	return marked ? running_clear(draft, error) : 0;
}

void ledger_cleanup(struct ledger *ledger)
{
	VEC_EACH (entry, &ledger->entries)
		free(entry->path);
	free(ledger->entries.items);
	upper_cleanup(&ledger->upper);
}
