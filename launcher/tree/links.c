#include "launcher/tree/links.h"

#include <string.h>

#include "base/path.h"
#include "launcher/tree/fault.h"

/* As in the kernel. */
enum {
	MOST_LINKS = 40
};

struct trip {
	const struct links *links;
	struct buffer reached;         /* empty at the top; no link is in it */
	struct strings texts;          /* of all links followed so far */
	const char *rests[MOST_LINKS]; /* what is left of those that are still being followed */
	size_t depth;
};

struct listed_link {
	char *path;
	const char *text;
};

struct listed_links {
	struct links links;
	VEC(struct listed_link) all; /* by path_compare(), which is a listing's order */
};

static void trip_cleanup(struct trip *trip)
{
	buffer_cleanup(&trip->reached);
	strings_cleanup(&trip->texts);
}

static void go_up(struct trip *trip)
{
	const char *slash = memrchr(trip->reached.data, '/', trip->reached.length);

	buffer_truncate(&trip->reached, slash ? (size_t)(slash - trip->reached.data) : 0);
}

/* These two return what is wrong, or NULL. */
static const char *go_down(struct trip *trip, const char *name, size_t length)
{
	if (trip->reached.length > 0)
		buffer_append(&trip->reached, "/", 1);
	buffer_append(&trip->reached, name, length);

	char *text = trip->links->text_at(trip->links, trip->reached.data);

	if (!text)
		return trip->texts.count == 0 ? "can't be read" : NULL;
	strings_take(&trip->texts, text);
	if (text[0] == '/')
		return trip->texts.count == 1 ? "is absolute" : "leads to an absolute one";
	if (trip->texts.count > MOST_LINKS)
		return "loops";
	go_up(trip);
	trip->rests[trip->depth++] = text;
	return NULL;
}

static const char *step(struct trip *trip)
{
	const char **rest = &trip->rests[trip->depth - 1];
	const char *name = *rest + strspn(*rest, "/");
	size_t length = strcspn(name, "/");

	*rest = name + length;
	if (length > 2 || strspn(name, ".") < length)
		return go_down(trip, name, length);
	if (length == 2 && trip->reached.length == 0)
		return "leaves the tree";
	if (length == 2)
		go_up(trip);
	trip->depth -= length == 0;
	return NULL;
}

const char *links_judge(const struct links *links, const char *path)
{
	AUTO(trip) struct trip trip = { .links = links };
	const char *wrong = go_down(&trip, path, strlen(path));

	while (!wrong && trip.depth > 0)
		wrong = step(&trip);
	return wrong;
}

static void listed_links_cleanup(struct listed_links *listed)
{
	VEC_EACH (link, &listed->all)
		free(link->path);
	free(listed->all.items);
}

static int compare_to_link(const void *path, const void *link)
{
	return path_compare(path, ((const struct listed_link *)link)->path);
}

static char *listed_text_at(const struct links *links, const char *path)
{
	const struct listed_links *listed = (const struct listed_links *)links;
	const struct listed_link *link =
		bsearch(path, listed->all.items, listed->all.count, sizeof(*link), compare_to_link);

	return link ? xstrdup(link->text) : NULL;
}

int links_check(const struct listing *listing, const struct place *top, struct error *error)
{
	AUTO(listed_links) struct listed_links listed = { .links.text_at = listed_text_at };

	for (const struct entry *entry = listing->top; entry; entry = entry->next)
		if (S_ISLNK(entry->mode))
			VEC_PUSH(&listed.all,
				 (struct listed_link){ entry_path(entry), entry->link });
	VEC_EACH (link, &listed.all) {
		const char *wrong = links_judge(&listed.links, link->path);

		if (!wrong)
			continue;

		AUTO(string) char *shown = fault_path(top->shown, link->path);

		error_set(error, ERROR_TREE_SYMLINK, "a symlink %s: %s -> %s", wrong, shown,
			  link->text);
		error_path(error, shown);
		return error_hint(error,
				  "make it a relative link within the tree, or leave it out");
	}
	return 0;
}
