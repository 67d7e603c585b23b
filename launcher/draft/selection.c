#include "launcher/draft/selection.h"

#include <string.h>
#include <unistd.h>

#include "base/path.h"
#include "launcher/git/ignore.h"

/* From the top of the workspace. A path that nothing knows of is taken for a mistake. */
static char *resolve(const struct draft *draft, const struct changes *changes, const char *given,
		     struct error *error)
{
	AUTO(string) char *current = getcwd(NULL, 0);
	const char *top = draft->workspace_path;
	const char *start = current && path_within(current, top) ? current : top;
	AUTO(string) char *full = path_join(start, given);
	const char *path = path_below(full, top);
	struct node node;

	if (!*given) {
		error_set(error, ERROR_USAGE, "a path can't be empty");
	} else if (!path) {
		error_set(error, ERROR_PATH_OUTSIDE_WORKSPACE, "%s is outside the workspace, %s",
			  given, top);
	} else if (baselines_find(&changes->baselines, path) ||
		   node_stat(draft->workspace, path, &node) < 0 || node.type != NODE_ABSENT) {
		return xstrdup(path);
	} else {
		error_set(error, ERROR_DRAFT_REFUSED, "neither draft %s nor the workspace has %s",
			  draft->name, full);
		error_hint(
			error,
			pattern_is_meant(given)
				? "name files or directories; only --exclude takes a pattern"
				: "\"pinwrap diff --name-status\" lists the paths, from the top");
	}
	error_path(error, full);
	return NULL;
}

static bool is_directory(const struct baseline_entry *entry)
{
	return (entry->after.type == NODE_ABSENT ? entry->baseline : entry->after).type ==
	       NODE_DIRECTORY;
}

void selection_mark_ignored(const struct draft *draft, struct baselines *baselines)
{
	AUTO(git_ignore_queries) struct git_ignore_queries queries = { 0 };

	VEC_EACH (entry, &baselines->entries)
		VEC_PUSH(&queries.list,
			 (struct git_ignore_query){ entry->path, is_directory(entry), false });
	git_ignore_answer(draft->workspace_path, &queries);
	for (size_t i = 0; i < queries.list.count; i++)
		baselines->entries.items[i].is_ignored =
			!queries.gap && queries.list.items[i].is_ignored;
	free(baselines->why_unmarked);
	baselines->why_unmarked =
		queries.gap ? xasprintf("can't tell what git ignores: %s", queries.gap) : NULL;
}

static bool is_excluded(const struct selection *selection, const struct baseline_entry *entry)
{
	VEC_EACH (pattern, &selection->exclude)
		if (pattern_matches(pattern, entry->path, is_directory(entry)))
			return true;
	return false;
}

/* `named` has a flag for each entry. Each directory above an entry has an entry too. */
static void deselect(const struct selection *selection, struct changes *changes, bool names_all,
		     const bool *named)
{
	struct change *change = changes->list.items;
	const char *named_top = NULL, *excluded_top = NULL;

	for (size_t i = 0, seen = 0; seen < changes->list.count; i++) {
		const struct baseline_entry *entry = &changes->baselines.entries.items[i];

		if (!named_top || !path_within(entry->path, named_top))
			named_top = named[i] ? entry->path : NULL;
		if (!excluded_top || !path_within(entry->path, excluded_top))
			excluded_top = is_excluded(selection, entry) ? entry->path : NULL;
		if (change[seen].entry == entry)
			change[seen++].is_deselected =
				!(names_all || named_top) || excluded_top ||
				(selection->omits_ignored && entry->is_ignored);
	}
}

int selection_narrow(const struct selection *selection, const struct draft *draft,
		     struct changes *changes, struct error *error)
{
	struct baselines *baselines = &changes->baselines;
	bool *named = xcalloc(baselines->entries.count + 1, sizeof(*named));
	bool names_all = selection->paths.count == 0;
	int result = 0;

	VEC_EACH (given, &selection->paths) {
		AUTO(string) char *path = resolve(draft, changes, *given, error);
		const struct baseline_entry *entry = path ? baselines_find(baselines, path) : NULL;

		result |= path ? 0 : -1;
		names_all |= path && strcmp(path, ".") == 0;
		if (entry)
			named[entry - baselines->entries.items] = true;
	}
	selection_mark_ignored(draft, baselines);
	if (selection->omits_ignored && baselines->why_unmarked) {
		error_set(error, ERROR_DRAFT_REFUSED, "%s", baselines->why_unmarked);
		result = error_hint(error,
				    "select by paths and --exclude, in place of --no-ignored");
	}
	deselect(selection, changes, names_all, named);
	changes_narrow(changes);
	free(named);
	return result;
}

void selection_cleanup(struct selection *selection)
{
	strings_cleanup(&selection->paths);
	VEC_EACH (pattern, &selection->exclude)
		pattern_cleanup(pattern);
	free(selection->exclude.items);
}
