#include "launcher/draft/undoing.h"

#include <string.h>

#include "base/fd.h"
#include "base/path.h"
#include "launcher/git/checkout.h"
#include "launcher/git/snapshot.h"
#include "launcher/tree/reader.h"

static bool have_same_index(const char *one, const char *other)
{
	AUTO(string) char *first = path_join(one, "index");
	AUTO(string) char *second = path_join(other, "index");
	struct stat a, b;

	/* Without a snapshot there is nothing to tell by. */
	return stat(first, &a) < 0 || stat(second, &b) < 0 ||
	       (a.st_size == b.st_size && stamp_of(&a).modified == stamp_of(&b).modified);
}

static bool has_content_of(const struct draft *draft, const struct change *change,
			   struct git_objects *objects, const struct git_id *id)
{
	AUTO(buffer) struct buffer content = { 0 };

	return change->after.type == NODE_FILE &&
	       fd_read_file(draft->upper, change->path, GIT_LARGEST_OBJECT, &content) == 0 &&
	       git_objects_equal(objects, id, &content);
}

static void compare(const struct draft *draft, struct changes *changes,
		    const struct git_directory *host, const struct git_directory *snapshot)
{
	AUTO(strings) struct strings paths = { 0 };
	AUTO(git_entries) struct git_entries now = { 0 };
	AUTO(git_entries) struct git_entries then = { 0 };
	AUTO(git_objects) struct git_objects objects = git_checkout_objects(host);

	VEC_EACH (change, &changes->list)
		if (!change->conflict && !changes_is_directory(change))
			strings_add(&paths, change->path);
	git_checkout_find_tracked(host, &paths, &now);
	git_checkout_find_tracked(snapshot, &paths, &then);
	git_entries_sort(&now);
	git_entries_sort(&then);
	VEC_EACH (change, &changes->list) {
		const struct git_entry *new = git_entries_find(&now, change->path);
		const struct git_entry *old = git_entries_find(&then, change->path);
		bool has_moved_on =
			new &&old ? memcmp(&new->id, &old->id, sizeof(old->id)) != 0 : new != old;

		if (!change->conflict && has_moved_on &&
		    (old ? has_content_of(draft, change, &objects, &old->id)
			 : change->after.type == NODE_ABSENT))
			change->conflict = CONFLICT_UNDOES;
	}
}

void undoing_mark(const struct draft *draft, struct changes *changes)
{
	const struct sources sources = { .workspace = &(struct source){
						 .path = draft->workspace_path } };
	AUTO(git_layout) struct git_layout layout = { 0 };

	git_layout_find(&layout, &sources);
	if (!layout.own || !path_within(layout.own, layout.common))
		return;

	bool is_inside = path_within(layout.common, draft->workspace_path);
	AUTO(string)
	char *copy = xasprintf(
		"%s/%s" GIT_SNAPSHOT_LAYER "/%s", draft->path,
		is_inside ? "" : STORE_REPOSITORY "/",
		path_below(layout.own, is_inside ? draft->workspace_path : layout.common));

	if (!have_same_index(layout.own, copy))
		compare(draft, changes,
			&(struct git_directory){ .path = layout.own, .common = layout.common },
			&(struct git_directory){ .path = copy, .common = layout.common });
}
