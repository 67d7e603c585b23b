#include "launcher/draft/baselines.h"

#include <string.h>

#include "base/clock.h"
#include "base/path.h"
#include "launcher/draft/bases.h"
#include "launcher/draft/copy-ups.h"
#include "launcher/draft/record.h"
#include "launcher/draft/running.h"
#include "launcher/tree/walk.h"
#include <unistd.h>

static const char file[] = "baselines";

/* New entries wait in `found`, so that the list stays sorted while it is searched. */
struct update {
	const struct draft *draft;
	const struct host_changes *host_changes;
	struct baselines *baselines;
	VEC(struct baseline_entry) found;
};

static int compare_entries(const void *one, const void *other)
{
	return path_compare(((const struct baseline_entry *)one)->path,
			    ((const struct baseline_entry *)other)->path);
}

static int compare_to_entry(const void *path, const void *entry)
{
	return path_compare(path, ((const struct baseline_entry *)entry)->path);
}

struct baseline_entry *baselines_find(const struct baselines *baselines, const char *path)
{
	return baselines->entries.count == 0
		       ? NULL
		       : bsearch(path, baselines->entries.items, baselines->entries.count,
				 sizeof(struct baseline_entry), compare_to_entry);
}

/* The path is borrowed. */
static const char *parse(const char *text, struct baseline_entry *entry)
{
	*entry = (struct baseline_entry){ .after = NODE_NOTHING };
	return node_take(&text, &entry->baseline) && record_take_flag(&text, &entry->unsure) &&
			       record_take_flag(&text, &entry->is_opaque) && record_is_path(text)
		       ? text
		       : NULL;
}

static int load(const struct draft *draft, struct baselines *baselines, struct error *error)
{
	AUTO(buffer) struct buffer content = { 0 };
	const char *previous = NULL;

	if (store_read(draft, file, &content, error) < 0)
		return -1;
	for (const char *record = NULL; (record = record_next(&content, record));) {
		struct baseline_entry entry;
		const char *text = parse(record, &entry);

		if (!text || (previous && path_compare(previous, text) >= 0))
			return store_damaged(draft, file, error);
		previous = text;
		entry.path = xstrdup(text);
		VEC_PUSH(&baselines->entries, entry);
	}
	return 0;
}

int baselines_save(const struct draft *draft, const struct baselines *baselines,
		   struct error *error)
{
	AUTO(buffer) struct buffer content = { 0 };

	VEC_EACH (entry, &baselines->entries) {
		node_format(&entry->baseline, &content);
		record_add(&content, "%d %d %s", entry->unsure, entry->is_opaque, entry->path);
	}
	return store_write(draft, draft->directory, file, &content, true, error);
}

/* Call it for each upper entry in turn. `*opaque_top` tracks the outermost opaque one. */
static bool is_below_opaque(const struct upper_entry *entry, const char **opaque_top)
{
	if (*opaque_top && path_within(entry->path, *opaque_top))
		return true;
	*opaque_top = entry->is_opaque ? entry->path : NULL;
	return false;
}

/* Drops each path at which the workspace shows through again. */
static void prune(struct baselines *baselines)
{
	const struct upper_entry *upper = baselines->upper.entries.items;
	const char *opaque_top = NULL;
	size_t passed = 0;
	size_t kept = 0;

	VEC_EACH (entry, &baselines->entries) {
		while (passed < baselines->upper.entries.count &&
		       path_compare(upper[passed].path, entry->path) <= 0)
			is_below_opaque(&upper[passed++], &opaque_top);
		if ((passed > 0 && strcmp(upper[passed - 1].path, entry->path) == 0) ||
		    (opaque_top && path_within(entry->path, opaque_top)))
			baselines->entries.items[kept++] = *entry;
		else
			free(entry->path);
	}
	baselines->dirty |= kept < baselines->entries.count;
	baselines->entries.count = kept;
}

static struct baseline_entry *add(struct update *update, const char *path)
{
	return VEC_PUSH(&update->found, (struct baseline_entry){ .path = xstrdup(path),
								 .baseline = NODE_NOTHING,
								 .after = NODE_NOTHING });
}

void baselines_normalize(const struct draft *draft, struct node *node)
{
	if (draft->is_on_frozen && node->type == NODE_DIRECTORY)
		node->mode = S_IRWXU;
	if (draft->is_on_frozen && node->type == NODE_FILE)
		node->mode = S_IRUSR | S_IWUSR | (node->mode & S_IXUSR);
}

static void record_baseline(struct update *update, const char *path)
{
	struct baseline_entry *entry = add(update, path);
	int workspace = update->draft->workspace;

	update->baselines->is_partial |= store_is_out_of_time(update->draft);
	if (update->baselines->is_partial)
		return;
	entry->unsure = node_stat(workspace, path, &entry->baseline) < 0;
	if (entry->baseline.size > NODE_LARGE)
		entry->baseline.hash = node_identity(&entry->baseline);
	/* In this order, so that a change during the read is seen too. */
	entry->unsure = entry->unsure || node_hash(workspace, path, &entry->baseline) < 0 ||
			host_changes_may_include(update->host_changes, workspace, path);
	baselines_normalize(update->draft, &entry->baseline);
}

/* What this can't read gets no entry, and then keeps its directory from being removed. */
static void record_baselines_below(struct update *update, const char *top)
{
	const struct baseline_entry *covered = baselines_find(update->baselines, top);

	if (covered && covered->is_opaque)
		return;

	AUTO(fd) int directory = fd_open(update->draft->workspace, top, O_PATH | O_DIRECTORY);
	AUTO(walk) struct walk walk = walk_start(directory, "", top, WALK_ONE_MOUNT);
	AUTO(error) struct error ignored = { 0 };
	int more;

	while (directory >= 0 && !update->baselines->is_partial &&
	       (more = walk_next(&walk, &ignored)) != 0) {
		bool is_new = more > 0 && !walk.leaving;
		AUTO(string) char *path = is_new ? path_join(top, walk.path) : NULL;

		if (!path || strlen(path) > DRAFT_MAX_PATH)
			continue;

		const struct baseline_entry *known = baselines_find(update->baselines, path);

		if (!known)
			record_baseline(update, path);
		if (walk.type == S_IFDIR && !upper_is_git(path_name(path)) &&
		    !(known && known->is_opaque))
			walk_enter(&walk, &ignored);
	}
}

static void merge_found(struct update *update)
{
	struct baselines *baselines = update->baselines;

	if (update->found.count == 0)
		return;
	VEC_EACH (entry, &update->found)
		VEC_PUSH(&baselines->entries, *entry);
	qsort(baselines->entries.items, baselines->entries.count, sizeof(struct baseline_entry),
	      compare_entries);
	update->found.count = 0;
	baselines->dirty = true;
}

/* A record that was cut short, and each but one for a path, are passed over. */
static void add_early(struct update *update)
{
	AUTO(buffer) struct buffer content = { 0 };
	size_t kept = 0;

	fd_read_file(update->draft->directory, COPY_UPS_FILE, SIZE_MAX, &content);
	for (const char *record = NULL; (record = record_next(&content, record));) {
		struct baseline_entry entry;
		const char *path = parse(record, &entry);

		if (!path || baselines_find(update->baselines, path))
			continue;
		baselines_normalize(update->draft, &entry.baseline);
		add(update, path)->baseline = entry.baseline;
	}
	if (update->found.count > 1)
		qsort(update->found.items, update->found.count, sizeof(struct baseline_entry),
		      compare_entries);
	VEC_EACH (entry, &update->found) {
		if (kept > 0 && compare_entries(entry, &update->found.items[kept - 1]) == 0)
			free(entry->path);
		else
			update->found.items[kept++] = *entry;
	}
	update->found.count = kept;
	merge_found(update);
}

static void add_missing(struct update *update)
{
	const char *opaque_top = NULL;

	VEC_EACH (entry, &update->baselines->upper.entries)
		if (!is_below_opaque(entry, &opaque_top) && entry->is_opaque)
			record_baselines_below(update, entry->path);
	merge_found(update);
	opaque_top = NULL;
	VEC_EACH (entry, &update->baselines->upper.entries) {
		bool saw_nothing = is_below_opaque(entry, &opaque_top);

		if (baselines_find(update->baselines, entry->path))
			continue;
		if (saw_nothing)
			add(update, entry->path);
		else
			record_baseline(update, entry->path);
	}
	merge_found(update);
}

static void attach_upper(const struct draft *draft, struct baselines *baselines)
{
	VEC_EACH (upper, &baselines->upper.entries) {
		struct baseline_entry *entry = baselines_find(baselines, upper->path);

		baselines->dirty |= entry->is_opaque != upper->is_opaque;
		entry->is_opaque = upper->is_opaque;
		entry->after = upper->node;
		if (entry->after.type == entry->baseline.type)
			baselines_normalize(draft, &entry->after);
		/* Whatever the command saw, the draft agrees with the baseline from here on. */
		if (entry->unsure && node_alike(&entry->baseline, &entry->after) &&
		    entry->after.size <= NODE_LARGE &&
		    node_hash(draft->upper, entry->path, &entry->after) == 0 &&
		    node_same(&entry->baseline, &entry->after)) {
			entry->unsure = false;
			baselines->dirty = true;
		}
	}
}

static void keep_bases(const struct draft *draft, struct baselines *baselines, uint64_t since)
{
	VEC_EACH (entry, &baselines->entries) {
		if (entry->after.type != NODE_FILE || entry->after.changed < since ||
		    entry->baseline.type != NODE_FILE || entry->unsure)
			continue;
		baselines->is_partial |= store_is_out_of_time(draft);
		if (!baselines->is_partial)
			bases_keep(draft, draft->workspace, entry->path, &entry->baseline);
	}
}

int baselines_update(const struct draft *draft, struct baselines *baselines, struct error *error)
{
	struct timespec start;
	bool marked = running_find(draft, &start);
	AUTO(host_changes) struct host_changes *since = host_changes_since(start);
	struct update update = { .draft = draft,
				 .host_changes = draft->host_changes ? draft->host_changes : since,
				 .baselines = baselines };

	if (load(draft, baselines, error) < 0 || upper_scan(draft, &baselines->upper, error) < 0)
		return -1;
	add_early(&update);
	prune(baselines);
	add_missing(&update);
	free(update.found.items);
	attach_upper(draft, baselines);
	if (draft->is_shared)
		return 0;
	/* Format 1 kept none. */
	if (marked || draft->format == 1)
		keep_bases(draft, baselines, draft->format == 1 ? 0 : clock_nanoseconds(start));
	if (baselines->is_partial)
		return 0;
	if (baselines->dirty && baselines_save(draft, baselines, error) < 0)
		return -1;
	unlinkat(draft->directory, COPY_UPS_FILE, 0);
	return marked ? running_clear(draft, error) : 0;
}

void baselines_cleanup(struct baselines *baselines)
{
	VEC_EACH (entry, &baselines->entries)
		free(entry->path);
	free(baselines->entries.items);
	free(baselines->why_unmarked);
	upper_cleanup(&baselines->upper);
}
