#include "launcher/tree/chosen.h"

#include <string.h>

#include "base/path.h"

static int compare_paths(const void *one, const void *other)
{
	const struct chosen_path *a = one, *b = other;

	return path_compare(a->path, b->path);
}

struct chosen chosen_from(const struct strings *paths)
{
	struct chosen chosen = { 0 };
	size_t kept = 0;

	VEC_EACH (path, paths)
		VEC_PUSH(&chosen.paths, (struct chosen_path){ .path = *path });
	if (chosen.paths.count > 1)
		qsort(chosen.paths.items, chosen.paths.count, sizeof(struct chosen_path),
		      compare_paths);
	VEC_EACH (item, &chosen.paths)
		if (kept == 0 || strcmp(item->path, chosen.paths.items[kept - 1].path) != 0)
			chosen.paths.items[kept++] = *item;
	chosen.paths.count = kept;
	return chosen;
}

/* The first that does not sort before `path`, or NULL. */
static struct chosen_path *find_next(const struct chosen *chosen, const char *path)
{
	size_t low = 0, high = chosen->paths.count;

	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (path_compare(chosen->paths.items[middle].path, path) < 0)
			low = middle + 1;
		else
			high = middle;
	}
	return low < chosen->paths.count ? &chosen->paths.items[low] : NULL;
}

enum choice chosen_meet(struct chosen *chosen, const char *path)
{
	struct chosen_path *next = find_next(chosen, path);

	if (chosen->paths.count == 0)
		return CHOICE_TAKE;
	if (next && strcmp(next->path, path) == 0) {
		next->was_found = true;
		return CHOICE_TAKE;
	}
	return strcmp(path, ".") == 0 || (next && path_within(next->path, path))
		       ? CHOICE_PASS_THROUGH
		       : CHOICE_SKIP;
}

void chosen_cleanup(struct chosen *chosen)
{
	free(chosen->paths.items);
}
