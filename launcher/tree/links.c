#include "launcher/tree/links.h"

#include <string.h>

/* As in the kernel. */
enum {
	MOST_LINKS = 40
};

/* The directories and links, sorted by parent and name. A path goes on through nothing else. */
struct index {
	VEC(const struct entry *) entries;
};

struct key {
	const struct entry *parent;
	const char *name;
};

struct trip {
	const struct entry *directory;
	/* How far below `directory` the path is, through names that the tree lacks. */
	size_t astray;
	const char *rests[MOST_LINKS]; /* what is left of each link that is being followed */
	size_t depth;
	size_t followed;
};

static void index_cleanup(struct index *index)
{
	free(index->entries.items);
}

static int compare_key(const void *wanted, const void *item)
{
	const struct key *key = wanted;
	const struct entry *entry = *(const struct entry *const *)item;

	if (key->parent != entry->parent)
		return (uintptr_t)key->parent < (uintptr_t)entry->parent ? -1 : 1;
	return strcmp(key->name, entry->name);
}

static int compare_entries(const void *one, const void *other)
{
	const struct entry *entry = *(const struct entry *const *)one;

	return compare_key(&(struct key){ entry->parent, entry->name }, other);
}

static const struct entry *find(const struct index *index, const struct entry *directory,
				const char *name, size_t length)
{
	AUTO(string) char *text = xstrndup(name, length);
	const struct entry *const *found =
		bsearch(&(struct key){ directory, text }, index->entries.items,
			index->entries.count, sizeof(const struct entry *), compare_key);

	return found ? *found : NULL;
}

/* These three return what is wrong, or NULL. */
static const char *follow(struct trip *trip, const struct entry *link)
{
	if (link->link[0] == '/')
		return trip->followed ? "leads to an absolute one" : "is absolute";
	if (trip->followed++ == MOST_LINKS)
		return "loops";
	trip->rests[trip->depth++] = link->link;
	return NULL;
}

static const char *step(const struct index *index, struct trip *trip, const char *name,
			size_t length)
{
	if (length == 1 && name[0] == '.')
		return NULL;
	if (length == 2 && name[0] == '.' && name[1] == '.') {
		if (trip->astray > 0)
			trip->astray--;
		else
			trip->directory = trip->directory->parent;
		return trip->directory ? NULL : "leaves the tree";
	}

	const struct entry *entry =
		trip->astray ? NULL : find(index, trip->directory, name, length);

	if (!entry)
		trip->astray++;
	else if (S_ISDIR(entry->mode))
		trip->directory = entry;
	else
		return follow(trip, entry);
	return NULL;
}

static const char *travel(const struct index *index, const struct entry *link)
{
	struct trip trip = { .directory = link->parent };
	const char *wrong = follow(&trip, link);

	while (!wrong && trip.depth > 0) {
		const char **rest = &trip.rests[trip.depth - 1];
		const char *name = *rest + strspn(*rest, "/");
		size_t length = strcspn(name, "/");

		*rest = name + length;
		if (length == 0)
			trip.depth--;
		else
			wrong = step(index, &trip, name, length);
	}
	return wrong;
}

int links_check(const struct listing *listing, const struct place *top, struct error *error)
{
	AUTO(index) struct index index = { 0 };

	for (const struct entry *entry = listing->top; entry; entry = entry->next)
		if (S_ISDIR(entry->mode) || S_ISLNK(entry->mode))
			VEC_PUSH(&index.entries, entry);
	if (index.entries.count == 0)
		return 0;
	qsort(index.entries.items, index.entries.count, sizeof(const struct entry *),
	      compare_entries);
	for (const struct entry *entry = listing->top; entry; entry = entry->next) {
		const char *wrong = S_ISLNK(entry->mode) ? travel(&index, entry) : NULL;

		if (!wrong)
			continue;

		AUTO(string) char *shown = entry_shown(entry, top);

		error_set(error, ERROR_TREE_SYMLINK, "a symlink %s: %s -> %s", wrong, shown,
			  entry->link);
		error_path(error, shown);
		return error_hint(error,
				  "make it a relative link within the tree, or leave it out");
	}
	return 0;
}
