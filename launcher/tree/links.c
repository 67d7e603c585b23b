#include "launcher/tree/links.h"

#include <string.h>

#include "base/path.h"
#include "launcher/tree/fault.h"

/* As in the kernel. */
enum {
	MAX_LINKS = 40
};

struct resolution {
	const struct links *links;
	struct buffer reached;        /* empty at the top; no link is in it */
	struct strings texts;         /* of all links followed so far */
	const char *rests[MAX_LINKS]; /* what is left of those that are still being followed */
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

static void resolution_cleanup(struct resolution *resolution)
{
	buffer_cleanup(&resolution->reached);
	strings_cleanup(&resolution->texts);
}

static void go_up(struct resolution *resolution)
{
	const char *slash = memrchr(resolution->reached.data, '/', resolution->reached.length);

	buffer_truncate(&resolution->reached,
			slash ? (size_t)(slash - resolution->reached.data) : 0);
}

/* These two return what is wrong, or NULL. */
static const char *go_down(struct resolution *resolution, const char *name, size_t length)
{
	if (resolution->reached.length > 0)
		buffer_append(&resolution->reached, "/", 1);
	buffer_append(&resolution->reached, name, length);

	char *text = resolution->links->text_at(resolution->links, resolution->reached.data);

	if (!text)
		return resolution->texts.count == 0 ? "can't be read" : NULL;
	strings_take(&resolution->texts, text);
	if (text[0] == '/')
		return resolution->texts.count == 1 ? "is absolute" : "leads to an absolute one";
	if (resolution->texts.count > MAX_LINKS)
		return "loops";
	go_up(resolution);
	resolution->rests[resolution->depth++] = text;
	return NULL;
}

static const char *step(struct resolution *resolution)
{
	const char **rest = &resolution->rests[resolution->depth - 1];
	const char *name = *rest + strspn(*rest, "/");
	size_t length = strcspn(name, "/");

	*rest = name + length;
	if (length > 2 || strspn(name, ".") < length)
		return go_down(resolution, name, length);
	if (length == 2 && resolution->reached.length == 0)
		return "leaves the tree";
	if (length == 2)
		go_up(resolution);
	resolution->depth -= length == 0;
	return NULL;
}

const char *links_find_problem(const struct links *links, const char *path)
{
	AUTO(resolution) struct resolution resolution = { .links = links };
	const char *wrong = go_down(&resolution, path, strlen(path));

	while (!wrong && resolution.depth > 0)
		wrong = step(&resolution);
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
		const char *wrong = links_find_problem(&listed.links, link->path);

		if (!wrong)
			continue;

		AUTO(string) char *shown = fault_path(top->shown, link->path);

		error_set(error, ERROR_TREE_SYMLINK, "a symlink %s: %s -> %s", wrong, shown,
			  link->text);
		error_path(error, shown);
		return error_hint(
			error,
			"make it a relative link within the tree, leave it out, or add --keep-links");
	}
	return 0;
}
