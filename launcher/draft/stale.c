#include "launcher/draft/stale.h"

#include "base/fd.h"
#include "base/path.h"
#include "launcher/draft/selection.h"

static bool is_as_recorded(const struct draft *draft, const struct baseline_entry *entry)
{
	struct node now;

	if (node_stat(draft->workspace, entry->path, &now) < 0 || now.type != entry->baseline.type)
		return false;
	if (!node_has_content(&now))
		return true;
	if (now.size > NODE_LARGE)
		now.hash = node_identity(&now);
	baselines_normalize(draft, &now);
	return !entry->unsure && node_alike(&now, &entry->baseline) &&
	       node_hash(draft->workspace, entry->path, &now) == 0 &&
	       node_same(&now, &entry->baseline);
}

static bool has_new_name(const struct draft *draft, const struct baselines *baselines,
			 const char *path)
{
	AUTO(fd) int directory = fd_open(draft->workspace, path, O_PATH | O_DIRECTORY);
	AUTO(strings) struct strings names = { 0 };

	if (directory < 0 || fd_list(directory, &names) < 0)
		return true;
	VEC_EACH (name, &names) {
		AUTO(string) char *child = path_join(path, *name);

		if (!baselines_find(baselines, child))
			return true;
	}
	return false;
}

bool stale_hides_edits(const struct draft *draft)
{
	AUTO(baselines) struct baselines baselines = { 0 };
	AUTO(error) struct error unreadable = { 0 };
	const char *opaque_top = NULL;

	if (baselines_update(draft, &baselines, &unreadable) < 0)
		return true;
	selection_mark_ignored(draft, &baselines);
	VEC_EACH (entry, &baselines.entries) {
		if (!opaque_top || !path_within(entry->path, opaque_top))
			opaque_top = entry->is_opaque ? entry->path : NULL;
		if (entry->is_ignored || upper_is_git(path_name(entry->path)))
			continue;
		if (!is_as_recorded(draft, entry) ||
		    (opaque_top && entry->baseline.type == NODE_DIRECTORY &&
		     has_new_name(draft, &baselines, entry->path)))
			return true;
	}
	return false;
}
